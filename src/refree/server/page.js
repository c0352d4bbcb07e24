"use strict";
const byId = (id) => document.getElementById(id);
const settings = JSON.parse(byId("content").textContent);
byId("token-field").hidden = !settings.needsToken;

function show(heading, flags = "", parts = [], omissions = []) {
  byId("score").textContent = heading;
  byId("flags").textContent = flags;
  byId("marked").replaceChildren(...parts);
  byId("omitted").textContent = omissions.map((span) => `Left out: ${span.text}`).join("\n");
}

function marked(text, spans) {
  // The spans of a parse are not in the text that was pasted.
  const characters = Array.from(text), parts = [];
  let done = 0;
  for (const span of spans.filter((one) => !("label" in one))) {
    const mark = document.createElement("mark");
    mark.textContent = span.text;
    if (span.severity) {
      mark.className = span.severity;
      mark.title = `${span.severity} error of ${span.category}`;
    }
    parts.push(characters.slice(done, span.start).join(""), mark);
    done = span.end;
  }
  return [...parts, characters.slice(done).join("")];
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const pair = { source: byId("source").value, target: byId("target").value };
  try {
    const response = await fetch("score", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(settings.needsToken && { Authorization: `Bearer ${byId("token").value}` }) },
      body: JSON.stringify({ segments: [pair], langs: byId("langs").value || null, spans: settings.spans }),
    });
    const answer = await response.json();
    if (!response.ok) return show("Not scored", answer.detail);
    const [{ score, low, high, findings, spans, risk, omissions }] = answer.estimates, short = (value) => Number(value.toPrecision(3));
    const heading = score === null ? "Not scored" : `Score ${short(score)}, with 90% between ${short(low)} and ${short(high)}`;
    const danger = typeof risk === "number" ? `. Risk of a major error: ${Math.round(100 * risk)}%` : "";
    show(heading + danger, findings.map(({ flag, message }) => `${flag}: ${message}`).join("\n"), marked(pair.target, spans ?? []), omissions ?? []);
  } catch (error) {
    show("Not scored", error.message);
  }
});
