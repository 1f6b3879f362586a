// Back can restore even a no-store page from memory. Ask again whether it may still be seen.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Each card on the list of studies gets its summary as it nears the screen.
const cards = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    cards.unobserve(target);
    summarise(target).catch(() => (target.textContent = "Open the study to see its board."));
  }
}, { rootMargin: "100% 0px" });

async function summarise(place) {
  const reply = await fetch(`${place.parentElement.querySelector("h2 a").href}/summary`);
  if (!reply.ok) throw new Error(reply.statusText);
  place.innerHTML = await reply.text();
}

for (const place of document.querySelectorAll(".summary")) cards.observe(place);
