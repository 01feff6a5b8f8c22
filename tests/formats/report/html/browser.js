// Runs the command line in a temporary folder, and opens its pages in a headless browser.
// That is Chromium or, if PLACEMENT_BROWSER says so, Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import playwright from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "placement-html-"));
let files = 0;
let browser;

const pathOf = (name) =>
  execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
const inFirefox = process.env.PLACEMENT_BROWSER === "firefox";

export async function launch() {
  if (inFirefox) {
    // Playwright drives a stock Firefox only through WebDriver BiDi.
    browser = await playwright._bidiFirefox.launch({
      channel: "moz-firefox",
      executablePath: pathOf("firefox-esr"),
    });
    return;
  }
  browser = await playwright.chromium.launch({
    executablePath: pathOf("chromium"),
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

export async function finish() {
  await browser?.close();
  rmSync(folder, { recursive: true });
}

function write(extension, content) {
  const path = join(folder, `${++files}.${extension}`);
  writeFileSync(path, content);
  return path;
}

export const sample = (path) =>
  fileURLToPath(new URL(`../../../../samples/${path}`, import.meta.url));
export const fileOf = (objects) => write("json", JSON.stringify(objects));

export function run(...args) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 };
  const { status, stdout, stderr } = spawnSync(process.env.PLACEMENT_BINARY, args, options);
  assert.ok(status === 0 || status === 1, `exit status ${status}: ${stderr}`);
  return stdout;
}

export function decisionsOf(args) {
  return run(...args, "-o", "json")
    .split("\n")
    .filter(Boolean)
    .map(JSON.parse);
}

// Hands the page of a command to `check`. Any request, dialog or message on the console fails.
export async function withPage(args, check, options = {}) {
  const url = pathToFileURL(write("html", run(...args, "-o", "html"))).href;
  const page = await browser.newPage({ ...(!inFirefox && { offline: true }), ...options });
  const faults = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  for (const event of ["console", "pageerror", "dialog"]) {
    page.on(event, (what) => faults.push(`${event}: ${what.text?.() ?? what}`));
  }
  try {
    await page.goto(url);
    assert.deepEqual(faults, []);
    await check(page, faults);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

// The text of each element that matches, with its white space collapsed.
export async function texts(page, selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

// The replicas at each end of the picture of moves, by name.
export async function ends(page, side) {
  const labels = (await texts(page, `.flow .${side} li`)).map((text) => /(.*) (\S+)/.exec(text));
  return Object.fromEntries(labels.map(([, name, n]) => [name, Number(n.replaceAll(",", ""))]));
}

// The figure with this label, followed by its remark.
export async function figure(page, label) {
  return (await texts(page, `.figures > div:has(dt:text-is("${label}")) dd`)).join();
}

// Each verdict's colour, which is "good", "warn" or "bad", followed by its sentence.
export async function verdicts(page) {
  const tones = await page.locator(".mark").evaluateAll((all) => all.map((e) => e.classList[1]));
  return (await texts(page, ".verdict")).map((sentence, i) => `${tones[i]}: ${sentence}`);
}
