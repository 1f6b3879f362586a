// Keeps a live study's page up to date, and says so whenever it is not. The page is complete without it.
const PAUSE_MS = 4000;
const PATIENCE_MS = 30000;
const control = document.querySelector("#watch");
const box = control?.querySelector("input");
let shown = null; // The ETag of the page on the screen, and of the last that came.
let latest = null;
let trouble = "";

// Replacing the page would take away the reader's place, selection or half-filled form.
const busy = () =>
  document.querySelector("main :focus-visible:not(#watch *), details[open]") ||
  !getSelection().isCollapsed;
const wanted = () => !document.hidden && box.checked;

function report() {
  const paused = busy() ? "Paused while you use the page" : "";
  const said = box.disabled || box.checked ? trouble || paused : "";
  const status = control.querySelector("[role=status]");
  if (status.textContent !== said) status.textContent = said;
}

async function refresh() {
  const seen = busy() ? latest : shown;
  const reply = await fetch(location.href, {
    headers: { Accept: "text/html", ...(seen && { "If-None-Match": seen }) },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (reply.status === 401 || reply.status === 404) return signedOut();
  if (!reply.ok && reply.status !== 304) throw new Error(reply.statusText);
  trouble = "";
  latest = reply.headers.get("ETag");
  if (reply.status === 304 || busy()) return;
  const page = document.createElement("template");
  page.innerHTML = (await reply.text()).match(/<main[^]*<\/main>/)[0];
  const main = document.adoptNode(page.content.firstChild);
  const charts = [...main.querySelectorAll("img")];
  for (const chart of charts) chart.loading = "eager";
  await Promise.allSettled(charts.map((chart) => chart.decode()));
  if (!wanted() || busy()) return;
  shown = latest;
  const focused = document.activeElement === box;
  main.querySelector("#watch")?.replaceWith(control);
  document.querySelector("main").replaceWith(main);
  if (focused) box.focus({ preventScroll: true });
}

function signedOut() {
  Object.assign(box, { checked: false, disabled: true });
  trouble = "You are signed out. ";
  control.querySelector("a").hidden = false;
}

async function watch() {
  if (wanted()) await refresh().catch(() => (trouble = "Cannot reach the server"));
  report();
  if (control.isConnected) setTimeout(watch, PAUSE_MS);
}

if (control) {
  control.hidden = false;
  for (const name of ["selectionchange", "focusin", "focusout", "toggle", "change", "keyup"]) {
    document.addEventListener(name, report, true);
  }
  setTimeout(watch, PAUSE_MS);
}
