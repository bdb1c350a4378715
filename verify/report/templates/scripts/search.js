// Finds the entries of the list of hits that match a query, the best first.

// Words that a name may or may not have. They count where they match, and exclude nothing.
const OPTIONAL = new Set(wordsOf("the of a an and for in on is theorem lemma inequality identity formula rule"));

// With the number after it, each makes a phrase, which a hit must have as it stands.
const NUMBERED = new Set(wordsOf("theorem lemma proposition corollary definition example equation section step figure table"));

// The words of a text, reduced so that spellings agree: accents, dashes, F_m, 's, plurals, -ise and -our.
function wordsOf(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/['’ʼ]s\b|['’ʼ_{}]/g, "");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map(word => word
    .replaceAll("z", "s").replaceAll("oe", "o").replaceAll("ll", "l").replace(/(?<=...)our/, "or")
    .replace(/(?<=..)ies$/, "y").replace(/(?<=..)s+$/, "").replace(/(?<=..t)re$/, "er"));
}

const entries = [...document.querySelectorAll(".hits li")].map(element => ({
  element,
  tags: element.dataset.tags.split(" "),
  rank: Number(element.dataset.rank),
  names: `${element.dataset.names}\n${element.dataset.aliases}`.split("\n").map(name => wordsOf(name).join("")),
  fields: [["names", 10], ["aliases", 7], ["text", 2]].map(([field, weight]) => [wordsOf(element.dataset[field]), weight]),
}));

function fit(word, words) {
  // "Convexity" names the theorem that says "convex".
  if (words.includes(word) || words.includes(word.replace(/(?<=....)ity$/, ""))) return 1;
  // E1 is not the start of E10.
  if (/\d$/.test(word)) return 0;
  if (words.some(other => other.startsWith(word))) return 0.6;
  return word.length > 3 && words.join("").includes(word) ? 0.4 : 0;
}

function hasPhrases(entry, words) {
  const has = (first, second) => entry.fields.some(([own]) => own.some((word, at) => word === first && own[at + 1] === second));
  return words.every((word, at) => !NUMBERED.has(word) || !/^\d+$/.test(words[at + 1] ?? "") || has(word, words[at + 1]));
}

function score(entry, words) {
  if (!hasPhrases(entry, words)) return 0;
  const fits = words.map(word => Math.max(...entry.fields.map(([own, weight]) => weight * fit(word, own))));
  const isOptional = word => OPTIONAL.has(word) && !words.every(other => OPTIONAL.has(other));
  if (words.some((word, index) => !fits[index] && !isOptional(word))) return 0;
  const total = fits.reduce((sum, value, index) => sum + value / (isOptional(words[index]) ? 4 : 1), 1);
  // A theorem comes before its printed form and its examples, unless one of those is asked for by name.
  return (total + 20 * (words.length > 0 && entry.names.includes(words.join("")))) * 1.3 ** entry.rank;
}

function showHits(query, tags) {
  const words = wordsOf(query);
  const hits = entries
    .filter(entry => tags.every(tag => !tag || entry.tags.includes(tag)))
    .map(entry => [entry.element, score(entry, words)])
    .filter(([, points]) => points)
    .sort(([, a], [, b]) => b - a);
  document.querySelector(".hits").replaceChildren(...hits.map(([element]) => element));
  document.querySelector("output").value = hits.length ? `${hits.length} found` : "Nothing was found.";
}
