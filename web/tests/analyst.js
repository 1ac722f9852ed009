// The service that server/tests/cli/service/browser.rs starts, and what an analyst does on its pages.

const fs = require("node:fs");

const { VIVARIUM, VIVARIUM_HOME: HOME } = process.env;
const link = fs.readFileSync(`${HOME}/log.out`, "utf8").match(/http\S+/)[0];
const PASSWORD = "a long enough password";

const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** `page` gives the page to act on. */
function steps(page) {
  const press = (name) => page().getByRole("button", { name, exact: true }).first().click();
  const follow = (name) => page().getByRole("link", { name }).first().click();
  return {
    press,
    follow,
    /** Presses a button that leads to a new page, and waits for that. */
    save: (name) => Promise.all([page().waitForEvent("load"), press(name)]),
    see: (text) => page().locator("main").getByText(text).filter({ visible: true }).first().waitFor(),
    finished: () => page().getByRole("heading", { name: "Why" }).waitFor(),
    clipboard: () => page().evaluate(() => navigator.clipboard.readText()),
    async search(query) {
      await page().locator("h1").click();
      await page().keyboard.press("/");
      await page().keyboard.press("Control+a");
      await page().keyboard.type(query);
      await Promise.all([page().waitForEvent("load"), page().keyboard.press("Enter")]);
    },
    async download(name) {
      if (!(await page().locator(".menu[open]").count())) await page().locator("summary", { hasText: "Download" }).click();
      const [saved] = await Promise.all([page().waitForEvent("download"), follow(name)]);
      const path = `${HOME}/${saved.suggestedFilename()}`;
      await saved.saveAs(path);
      return path;
    },
  };
}

module.exports = { HOME, PASSWORD, VIVARIUM, link, file, steps };
