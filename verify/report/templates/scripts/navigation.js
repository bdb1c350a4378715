// Each entry of the history keeps the search, what is unfolded and the scroll position, so that Back restores them.

const main = document.querySelector("main");
const form = document.querySelector("form[role=search]");
const results = document.getElementById("search:results");
const fields = form ? [...form.elements] : [];
const folds = [...document.querySelectorAll("details")];
// How far the page was scrolled when the search covered it.
let covered = 0;

function remember() {
  history.replaceState({
    values: fields.map(field => field.value),
    isSearching: main.hidden,
    open: folds.map(fold => fold.open),
    scroll: scrollY,
    covered,
  }, "");
}

function show(isSearching) {
  main.hidden = isSearching;
  if (results) results.hidden = !isSearching;
  if (isSearching) showHits(fields[0].value, fields.slice(1).map(field => field.value));
}

function target() {
  let id = location.hash.slice(1);
  try {
    id = decodeURIComponent(id);
  } catch {
    // A stray % stands for itself.
  }
  const alike = [...main.querySelectorAll("details[id]")].find(fold => fold.id.toLowerCase() === id.toLowerCase());
  return document.getElementById(id) ?? alike;
}

function arrive() {
  const state = history.state, element = target();
  document.querySelector(".current")?.classList.remove("current");
  element?.classList.add("current");
  // A later run may have replaced the page since the state was saved.
  if (state?.open.length === folds.length) {
    fields.forEach((field, index) => { field.value = state.values[index] ?? ""; });
    folds.forEach((fold, index) => { fold.open = state.open[index]; });
    covered = state.covered;
    show(state.isSearching);
    scrollTo(0, state.scroll);
    return;
  }
  show(false);
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  element?.scrollIntoView(element.closest(".graph") ? {block: "center", inline: "center"} : true);
  remember();
}

function search() {
  const isWanted = fields.some(field => field.value.trim());
  if (!isWanted && !main.hidden) return;
  if (!main.hidden) {
    covered = scrollY;
    // Back from the hits leads to the page as it was before the first key.
    const values = history.state?.values ?? [];
    remember();
    history.replaceState({...history.state, values}, "");
    history.pushState(null, "");
  }
  show(isWanted);
  scrollTo(0, isWanted ? 0 : covered);
  remember();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", search);
  fields[0].addEventListener("click", () => main.hidden || search());
  form.addEventListener("submit", event => event.preventDefault());
  fields[0].addEventListener("keydown", event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (main.hidden) results.querySelector("a")?.click();
    else search();
  });
  addEventListener("keydown", event => {
    if (event.key === "/" && !form.contains(event.target)) {
      event.preventDefault();
      fields[0].select();
      fields[0].focus({preventScroll: true});
    }
  });
}

addEventListener("click", event => {
  const hash = event.target.closest("[href^='#']")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // The browser would add no entry for a link to the present address.
  event.preventDefault();
  remember();
  history.pushState(null, "", hash);
  arrive();
  // In a graph the focus also traces the paths of the claim.
  (target()?.querySelector(":scope > summary") ?? target())?.focus({preventScroll: true});
});

let pause;
for (const type of ["scroll", "toggle"]) {
  addEventListener(type, () => {
    clearTimeout(pause);
    pause = setTimeout(remember, 150);
  }, true);
}
history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("beforeunload", remember);
arrive();
