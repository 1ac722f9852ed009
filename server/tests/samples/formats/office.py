"""Office Open XML and OpenDocument files."""

from xml.sax.saxutils import escape

from common import SCRIPT, zip_of
from compound import compound, macro, ole_object, package_storage, vba_project

XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
MICROSOFT = "http://schemas.microsoft.com/office/2006/relationships"
OFFICE = "application/vnd.openxmlformats-officedocument"
HELLO = "<w:r><w:t>Hello</w:t></w:r>"


class Package:
    def __init__(self):
        self.parts, self.types, self.relations = {}, "", {}

    def relate(self, source, kind, target, external=True):
        known = self.relations.setdefault(source, [])
        kind = kind if "/" in kind else f"{RELATIONS}/{kind}"
        mode = ' TargetMode="External"' if external else ""
        known.append(f'<Relationship Id="rId{len(known) + 1}" Type="{kind}" Target="{escape(target)}"{mode}/>')

    def add(self, source, kind, path, content_type, data):
        self.parts[path] = XML + data if isinstance(data, str) else data
        self.types += f'<Override PartName="/{path}" ContentType="{content_type}"/>'
        self.relate(source, kind, path[source.rfind("/") + 1:], external=False)

    def add_macro(self, source, code):
        path = source.split("/")[0] + "/vbaProject.bin"
        self.add(source, f"{MICROSOFT}/vbaProject", path, "application/vnd.ms-office.vbaProject",
                 compound(vba_project(code)))

    def zipped(self):
        files = {"[Content_Types].xml": f'{XML}<Types xmlns="{SCHEMAS}/package/2006/content-types">'
                 '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
                 f'<Default Extension="xml" ContentType="application/xml"/>{self.types}</Types>'}
        for source, relations in self.relations.items():
            folder, slash, name = source.rpartition("/")
            files[f"{folder}{slash}_rels/{name}.rels"] = (
                f'{XML}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(relations)}'
                "</Relationships>")
        return zip_of(files | self.parts)


def docx(runs=HELLO, code=None, link=None, template=None, embedded=None):
    """What `runs` refers to is rId1."""
    main, package = "word/document.xml", Package()
    spaces = (f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" '
              'xmlns:o="urn:schemas-microsoft-com:office:office"')
    kind = "application/vnd.ms-word.document.macroEnabled" if code else f"{OFFICE}.wordprocessingml.document"
    package.add("", "officeDocument", main, f"{kind}.main+xml",
                f"<w:document {spaces}><w:body><w:p>{runs}</w:p></w:body></w:document>")
    if link:
        package.relate(main, *link)
    if embedded:
        package.add(main, "oleObject", "word/embeddings/oleObject1.bin", f"{OFFICE}.oleObject", compound(embedded))
    if code:
        package.add_macro(main, code)
    if template:
        package.add(main, "settings", "word/settings.xml", f"{OFFICE}.wordprocessingml.settings+xml",
                    f'<w:settings {spaces}><w:attachedTemplate r:id="rId1"/></w:settings>')
        package.relate("word/settings.xml", "attachedTemplate", template)
    return package.zipped()


def object_run(how, program):
    return f'<w:r><w:object><o:OLEObject Type="{how}" ProgID="{program}" r:id="rId1"/></w:object></w:r>'


def field(*pieces):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "end"))
    runs = [f'<w:r><w:instrText xml:space="preserve">{piece}</w:instrText></w:r>' for piece in pieces]
    return begin + "".join(runs) + end


def xlsx(code=None, excel4=None):
    main, package = "xl/workbook.xml", Package()
    spaces = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    kind = "application/vnd.ms-excel.sheet.macroEnabled" if code or excel4 else f"{OFFICE}.spreadsheetml.sheet"
    hidden = '<sheet name="Macro1" sheetId="2" state="veryHidden" r:id="rId2"/>' if excel4 else ""
    package.add("", "officeDocument", main, f"{kind}.main+xml",
                f'<workbook {spaces}><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/>{hidden}</sheets>'
                "</workbook>")
    cell = '<sheetData><row r="1"><c r="A1"><f>{}</f></c></row></sheetData>'
    package.add(main, "worksheet", "xl/worksheets/sheet1.xml", f"{OFFICE}.spreadsheetml.worksheet+xml",
                f"<worksheet {spaces}>{cell.format('SUM(1,2)')}</worksheet>")
    if excel4:
        package.add(main, f"{MICROSOFT}/xlMacrosheet", "xl/macrosheets/sheet1.xml",
                    "application/vnd.ms-excel.macrosheet+xml",
                    f'<xm:macrosheet {spaces} xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">'
                    f"{cell.format(excel4)}</xm:macrosheet>")
    if code:
        package.add_macro(main, code)
    return package.zipped()


def pptx(code=None):
    main, package = "ppt/presentation.xml", Package()
    spaces = f'xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:r="{RELATIONS}"'
    kind = f"{OFFICE}.presentationml.presentation"
    if code:
        kind = "application/vnd.ms-powerpoint.presentation.macroEnabled"
    package.add("", "officeDocument", main, f"{kind}.main+xml",
                f'<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="rId1"/></p:sldIdLst>'
                '<p:notesSz cx="6858000" cy="9144000"/></p:presentation>')
    package.add(main, "slide", "ppt/slides/slide1.xml", f"{OFFICE}.presentationml.slide+xml",
                f'<p:sld {spaces}><p:cSld><p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/>'
                "</p:nvGrpSpPr><p:grpSpPr/></p:spTree></p:cSld></p:sld>")
    if code:
        package.add_macro(main, code)
    return package.zipped()


def odt(code=None):
    kind, urn = "application/vnd.oasis.opendocument.text", "urn:oasis:names:tc:opendocument:xmlns"
    files = {"content.xml": (
        f'{XML}<office:document-content xmlns:office="{urn}:office:1.0" xmlns:text="{urn}:text:1.0" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.2"><office:scripts/><office:body><office:text>'
        '<text:p><text:a xlink:type="simple" xlink:href="https://odt.example/link">Hello</text:a></text:p>'
        "</office:text></office:body></office:document-content>")}
    if code:
        library = 'xmlns:library="http://openoffice.org/2000/library"'
        files["Basic/script-lc.xml"] = (f'{XML}<library:libraries {library}><library:library library:name="Standard" '
                                        'library:link="false"/></library:libraries>')
        files["Basic/Standard/script-lb.xml"] = (f'{XML}<library:library {library} library:name="Standard">'
                                                 '<library:element library:name="Module1"/></library:library>')
        files["Basic/Standard/Module1.xml"] = (
            f'{XML}<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
            f'script:language="StarBasic">{escape(code)}</script:module>')
    entries = "".join(f'<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{media}"/>'
                      for path, media in ({"/": kind} | dict.fromkeys(files, "text/xml")).items())
    files["META-INF/manifest.xml"] = (f'{XML}<manifest:manifest xmlns:manifest="{urn}:manifest:1.0" '
                                      f'manifest:version="1.2">{entries}</manifest:manifest>')
    return zip_of({"mimetype": kind} | files)


def build(out):
    url = "https://docx.example/link?a=1&b=2"
    runs = f'<w:hyperlink r:id="rId1">{HELLO}</w:hyperlink>' + field(" PAGE ")
    out.ordinary("plain.docx", docx(runs, link=("hyperlink", url)), "docx", urls=[url])
    out.ordinary("plain.xlsx", xlsx(), "xlsx")
    out.ordinary("plain.pptx", pptx(), "pptx")
    out.ordinary("plain.odt", odt(), "odt", urls=["https://odt.example/link"])

    url = "http://macro.example/hello"
    out.active("macro.docm", docx(code=macro("AutoOpen", url)), "docx", ["macro", "auto_run"], urls=[url])
    out.active("macro.xlsm", xlsx(code=macro("Auto_Open", url)), "xlsx", ["macro", "auto_run"], urls=[url])
    out.active("macro.pptm", pptx(macro("Greet", url)), "pptx", ["macro"], urls=[url])
    out.active("macro.odt", odt(f'Sub Greet\n  Print "{url}"\nEnd Sub\n'), "odt", ["macro"], urls=[url])
    out.active("excel4.xlsm", xlsx(excel4=f'ALERT("{url}")'), "xlsx", ["excel4_macro"], urls=[url])

    url = "http://template.example/letter.dotm"
    out.active("template.docx", docx(template=url), "docx", ["external_template"], urls=[url])
    url = "http://object.example/table.xls"
    out.active("linked-object.docx", docx(object_run("Link", "Excel.Sheet.8"), link=("oleObject", url)), "docx",
               ["external_object"], urls=[url])
    out.active("dde.docx", docx(field(" DD", "EAU", 'TO cmd.exe "/c echo', ' hello" ')), "docx", ["dde"])
    out.add("package.docx", docx(object_run("Embed", "Package"), embedded=package_storage("hello.sh", SCRIPT)), "docx",
            features=["embedded_file"], gaps=["not_run"], holds=[SCRIPT], named=["hello.sh"])
    button = ole_object("d7053240-ce69-11cd-a777-00dd01143c57", b"Forms.CommandButton.1",
                        {"contents": bytes([0, 2, 4, 0, 0, 0, 0, 0])})
    out.active("control.docx", docx(object_run("Embed", "Forms.CommandButton.1"), embedded=button), "docx",
               ["control"])
