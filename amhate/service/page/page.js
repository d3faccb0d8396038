// Whatever comes from a message or from the service is set as text, never as markup.

const NAMES = {
  political_hate: "የፖለቲካ ጥላቻ · Political hate",
  religious_hate: "የሃይማኖት ጥላቻ · Religious hate",
  racist_hate: "የዘር ጥላቻ · Racist hate",
  offensive: "ስድብ · Offensive",
  positive: "አዎንታዊ · Positive",
  neutral: "ገለልተኛ · Neutral",
  unjudged: "አልተመረመረም · Not judged",
};
const LANGUAGES = { am: "Amharic", en: "English", om: "Afaan Oromo", ti: "Tigrinya", so: "Somali" };
const PROBLEMS = {
  401: "This service needs its key. Enter it above.",
  413: "That text is too long. Try a shorter part of it.",
  429: "The service is busy. Try again in a moment.",
};

const element = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const form = element("form");

class Refused extends Error {}

async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const key = element("key").value.trim();
  if (key) headers.Authorization = `Bearer ${key.replace(/[^ -~]/g, "?")}`;
  const response = await fetch(`v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.ok) return response.json();
  if (response.status === 401) {
    element("lock").hidden = false;
    element("key").focus();
    if (key) throw new Refused("That is not this service's key.");
  }
  throw new Refused(PROBLEMS[response.status] ?? `The service failed (HTTP ${response.status}).`);
}

function scoreRow([label, score]) {
  const row = element("score").content.firstElementChild.cloneNode(true);
  row.dataset.label = label;
  row.querySelector(".name").textContent = NAMES[label];
  row.querySelector(".share").textContent = percent(score);
  Object.assign(row.querySelector("progress"), { value: score, ariaHidden: "true" });
  return row;
}

function summary({ judged, hate, language }) {
  if (judged) return `Hate score: ${percent(hate)}. Read as ${LANGUAGES[language] ?? language}.`;
  const found = LANGUAGES[language] ? `This looks like ${LANGUAGES[language]}. ` : "";
  return `${found}Only Amharic, English and Afaan Oromo are judged.`;
}

function show(verdict, words) {
  const label = verdict.judged ? verdict.label : "unjudged";
  const items = words.map((word) => Object.assign(document.createElement("li"), { textContent: word }));
  element("label").textContent = NAMES[label].replace(" · ", "\n");
  element("summary").textContent = summary(verdict);
  element("words").replaceChildren(...items);
  element("weighed").hidden = !items.length;
  element("scores").replaceChildren(...(verdict.judged ? Object.entries(verdict.scores).map(scoreRow) : []));
  element("result").dataset.label = label;
  element("result").hidden = false;
  element("label").scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  const text = element("text").value;
  if (button.disabled) return;
  button.disabled = element("problem").hidden = element("result").hidden = true;
  try {
    const [{ results }, { words }] = await Promise.all([ask("classify", { texts: [text] }), ask("explain", { text })]);
    if (text === element("text").value) show(results[0], words);
  } catch (error) {
    element("problem").textContent = error instanceof Refused ? error.message : "The service can't be reached.";
    element("problem").hidden = false;
  } finally {
    button.disabled = false;
  }
});

// A verdict never stands beside a text that it isn't about.
element("text").addEventListener("input", () => (element("result").hidden = true));
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
