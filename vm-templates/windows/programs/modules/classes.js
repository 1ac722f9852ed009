// The COM classes that modules implement. The recipe reads this list too, and registers the names that Wine lacks.
/* global native */

const CLASSES = [
  ["72C24DD5-D70A-438B-8A42-98424B88AFB8", "shell", "shell", "WScript.Shell"],
  ["F935DC22-1CF0-11D0-ADB9-00C04FD58A0B", "shell", "shell", ""],
  ["093FF999-1EA0-4079-9525-9614C3504B74", "shell", "network", "WScript.Network"],
  ["0D43FE01-F093-11CF-8940-00A0C9054228", "file-system", "create", "Scripting.FileSystemObject"],
  ["00000566-0000-0010-8000-00AA006D2EA4", "stream", "create", "ADODB.Stream"],
  ["13709620-C279-11CE-A49E-444553540000", "explorer", "create", "Shell.Application"],
  ["9BA05972-F6A8-11CF-A442-00A0C90A8F39", "explorer", "windows", ""],
  ["C08AFD90-F2A1-11D1-8455-00A0C91F3880", "explorer", "window", ""],
  ["0F87369F-A4E5-4CFC-BD3E-73E6154572DD", "scheduler", "create", "Schedule.Service"],
  ["76A64158-CB41-11D1-8B02-00600806D9B6", "wmi", "locator", "WbemScripting.SWbemLocator"],
  ["47DFBE54-CF76-11D3-B38F-00105A1F473A", "wmi", "dateTime", "WbemScripting.SWbemDateTime"],
  ["25336920-03F9-11CF-8FD0-00AA00686F13", "page", "emptyDocument", "htmlfile"],
  ["ED8C108E-4349-11D2-91A4-00C04F7969E8", "request", "browser", "Microsoft.XMLHTTP"],
  ["F6D90F16-9C73-11D3-B32E-00C04F990BB4", "request", "browser", "MSXML2.XMLHTTP"],
  ["F5078F35-C551-11D3-89B9-0000F81FE221", "request", "browser", "MSXML2.XMLHTTP.3.0"],
  ["88D96A0A-F192-11D4-A65F-0040963251E5", "request", "browser", "MSXML2.XMLHTTP.6.0"],
  ["AFBA6B42-5692-48EA-8141-DC517DCF0EF1", "request", "server", "MSXML2.ServerXMLHTTP"],
  ["AFB40FFD-B609-40A3-9828-F88BBE11E4E3", "request", "server", "MSXML2.ServerXMLHTTP.3.0"],
  ["88D96A0B-F192-11D4-A65F-0040963251E5", "request", "server", "MSXML2.ServerXMLHTTP.6.0"],
  ["2087C2F4-2CEF-4953-A8AB-66779B670495", "request", "server", "WinHttp.WinHttpRequest.5.1"],
];

function create(entry) {
  return require("./objects").show(require("./" + entry[1])[entry[2]]());
}

exports.register = function () {
  CLASSES.forEach(function (entry) {
    native.registerClass("{" + entry[0] + "}", function () { return create(entry); });
  });
};

exports.byId = function (id) {
  const entry = CLASSES.filter(function (known) { return known[0] === id.replace(/[{}]/g, "").toUpperCase(); })[0];
  if (!entry) throw require("./report").lack("the COM class " + id);
  return create(entry);
};
