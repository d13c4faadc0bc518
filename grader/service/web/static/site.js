// Every page works without this script. With it, forms keep what was typed when the server says no,
// a file can be dropped anywhere, and feedback arrives without a reload.
"use strict";

const find = (selector, within = document) => within.querySelector(selector);
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
let timer;
// Each live region as the server sent it. What has happened to it since, such as a refusal shown in it, is no news.
const served = new Map();

function announce() {
  find("#announcer").textContent = find("[data-announce], .notice")?.textContent ?? "";
}

// Replace the regions marked data-live for as long as the server says that something is pending.
function watch(pause = 120) {
  clearTimeout(timer);
  const main = find("main");
  const pending = find("[data-pending]");
  if (!pending) return;
  timer = setTimeout(async () => {
    try {
      const response = await fetch(pending.dataset.pending);
      if (response.status === 401) return location.reload();
      const next = response.ok && (await parse(response));
      if (!main.isConnected) return;
      for (const region of next ? next.querySelectorAll("[data-live]") : []) {
        const old = document.getElementById(region.id);
        if (!old || served.get(region.id) === region.outerHTML || find("[aria-busy], .problem", old)) continue;
        served.set(region.id, region.outerHTML);
        old.replaceWith(region);
      }
      announce();
    } catch {
      // The server may be restarting. The upload is safe, so keep asking.
    }
    watch(Math.min(pause * 1.4, 2000));
  }, pause);
}

function prepare() {
  for (const region of document.querySelectorAll("[data-live]")) served.set(region.id, region.outerHTML);
  const zone = find("select[data-local-zone]");
  const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone && [...zone.options].some((option) => option.value === local)) zone.value = local;
  watch();
}

function complain(form, message) {
  const line = Object.assign(document.createElement("p"), { className: "problem", textContent: message });
  line.setAttribute("role", "alert");
  form.append(line);
  line.scrollIntoView({ block: "nearest" });
}

async function save(response) {
  const name = response.headers.get("Content-Disposition").split("''")[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
}

async function send(form, body) {
  const limit = Number(form.dataset.maxMb);
  if (limit && body.get("file").size > limit * 2 ** 20) {
    return complain(form, `That file is over ${limit} MB. Hand in only your code, without data or outputs.`);
  }
  let response = await fetch(form.getAttribute("action"), { method: "POST", body });
  if (response.headers.has("Content-Disposition")) {
    await save(response);
    response = await fetch(location.href); // making the download changed what the page shows
  }
  const next = await parse(response);
  if (!response.ok) {
    return complain(form, find("#problem", next)?.textContent ?? `The server answered ${response.status}.`);
  }
  const address = find("main", next).dataset.address || (response.redirected ? response.url : location.href);
  const moved = new URL(address, location).href !== location.href;
  if (moved) history.pushState(null, "", address);
  document.title = next.title;
  for (const part of ["header", "main"]) find(part).replaceWith(find(part, next));
  const news = find(".notice");
  if (form.matches(".drop")) find("#attempts").scrollIntoView();
  else if (news) news.scrollIntoView({ block: "nearest" });
  else if (moved) scrollTo(0, 0);
  find("main").focus({ preventScroll: true });
  announce();
  prepare();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy && form.matches(".drop")) return alert("That file was not handed in: another is still being sent.");
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  find(".problem", form)?.remove();
  form.ariaBusy = "true";
  try {
    await send(form, new FormData(form, event.submitter));
  } catch {
    complain(form, "The server did not answer. Reload the page to see whether it got this.");
  }
  form.ariaBusy = null;
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".drop [type=file]")) handIn(target);
});

// The input is emptied afterwards, or choosing the same file again would be no change.
function handIn(input) {
  if (input.files.length) input.form.requestSubmit();
  input.value = "";
}

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const input = find(".drop [type=file]");
    if (!input || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    input.form.classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    const { files, items } = event.dataTransfer;
    if (files.length > 1 || items[0].webkitGetAsEntry()?.isDirectory) {
      find(".problem", input.form)?.remove();
      return complain(input.form, "Drop one file. To hand in several, or a folder, zip them first.");
    }
    input.files = files;
    handIn(input);
  });
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const secret = find("code", target.parentElement);
  getSelection().selectAllChildren(secret);
  await navigator.clipboard?.writeText(secret.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
});

// Following a link within the page also fires this, and needs no reload.
addEventListener("popstate", () => location.hash || location.reload());
prepare();
