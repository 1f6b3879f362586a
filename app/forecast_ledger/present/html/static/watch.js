// Keeps a live study's page up to date. The page is complete without it.
const PAUSE_MS = 4000;
let seen = null;

const wanted = () => !document.hidden && document.querySelector("#watch input")?.checked;
// Replacing the page would take away the reader's place, selection or half-filled form.
const busy = () =>
  document.querySelector("main :focus-visible, details[open]") ||
  !getSelection().isCollapsed;

async function refresh() {
  const reply = await fetch(location.href, { headers: { Accept: "text/html" } });
  if (!reply.ok || reply.headers.get("ETag") === seen) return;
  const page = document.createElement("template");
  page.innerHTML = (await reply.text()).match(/<main[^]*<\/main>/)[0];
  const main = document.adoptNode(page.content.firstChild);
  const charts = [...main.querySelectorAll("img")];
  for (const chart of charts) chart.loading = "eager";
  await Promise.allSettled(charts.map((chart) => chart.decode()));
  if (!wanted() || busy()) return;
  seen = reply.headers.get("ETag");
  document.querySelector("main").replaceWith(main);
  reveal();
}

function reveal() {
  document.querySelector("#watch")?.removeAttribute("hidden");
}

async function watch() {
  // If the server is away, the page stays as it is until the next try.
  if (wanted() && !busy()) await refresh().catch(() => {});
  setTimeout(watch, PAUSE_MS);
}

reveal();
setTimeout(watch, PAUSE_MS);
