// The peer in bench/render: a plain Playwright loop that saves each rendered page.
//     node render_playwright.js BROWSER TABS networkidle|SELECTOR FOLDER URL...
const {writeFile} = require("node:fs/promises");
const {chromium} = require("playwright-core");

const [executablePath, tabs, wait, folder, ...urls] = process.argv.slice(2);

async function work(context) {
    const page = await context.newPage();
    while (urls.length) {
        const file = `${folder}/${urls.length}.html`;
        await page.goto(urls.shift(), {waitUntil: wait === "networkidle" ? wait : "load"});
        if (wait !== "networkidle")
            await page.waitForSelector(wait);
        await writeFile(file, await page.content());
    }
}

(async () => {
    const browser = await chromium.launch({executablePath});
    const context = await browser.newContext();
    await Promise.all(Array.from({length: Number(tabs)}, () => work(context)));
    await browser.close();
})();
