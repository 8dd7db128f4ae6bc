// The reader's marks. They belong to an answer's id and text, so they carry over to the next report of the same answers.

const LABEL_PREFIX = "groundwire:label:";
const judgements = new Map();
const labelKey = ({ id, digest }) => `${LABEL_PREFIX}${digest}:${id}`;
const isSameFinding = (a, b) => a.rule === b.rule && a.start === b.start && a.end === b.end;

const judgementOf = (row) => judgements.get(labelKey(row)) ?? { id: row.id, digest: row.digest, findings: [] };
const labelOf = (row, finding) => judgementOf(row).findings.find((mark) => isSameFinding(mark, finding))?.label;
const hasOpenFinding = (row) => row.findings.some((finding) => !labelOf(row, finding));

const isCount = (value) => Number.isInteger(value) && value >= 0;
const isMark = (mark) => typeof mark?.rule === "string" && isCount(mark.start) && isCount(mark.end) && ["right", "wrong"].includes(mark.label);
const isJudgement = (one) => typeof one?.id === "string" && typeof one.digest === "string" && Array.isArray(one.findings) && one.findings.every(isMark);

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function recallLabels() {
  judgements.clear();
  for (const name of storage.names().filter((name) => name.startsWith(LABEL_PREFIX))) {
    const judgement = parsed(storage.get(name));
    if (isJudgement(judgement)) judgements.set(name, judgement);
  }
}

function keep(judgement) {
  const [key, isBlank] = [labelKey(judgement), !judgement.findings.length && !judgement.missed];
  if (isBlank) judgements.delete(key);
  else judgements.set(key, judgement);
  storage.set(key, isBlank ? null : JSON.stringify(judgement));
}

function setLabel(row, finding, label) {
  const judgement = judgementOf(row);
  const findings = judgement.findings.filter((mark) => !isSameFinding(mark, finding));
  const text = Array.from(row.answer).slice(finding.start, finding.end).join("");
  if (label) findings.push({ ...finding, text, label });
  keep({ ...judgement, findings: findings.sort((a, b) => a.start - b.start) });
}

const setMiss = (row, missed, note) => keep({ ...judgementOf(row), missed: missed || undefined, note: (missed && note) || undefined });

const judgedHere = () => [...new Set(rows.map(labelKey))].map((key) => judgements.get(key)).filter(Boolean);

function showProgress(news = "") {
  const labels = rows.flatMap((row) => row.findings.map((finding) => labelOf(row, finding)));
  const [right, wrong] = ["right", "wrong"].map((label) => labels.filter((each) => each === label).length);
  const judged = judgedHere();
  const misses = judged.filter((judgement) => judgement.missed).length;
  const tally = `${number(right + wrong)} of ${counted(labels.length, "finding")} judged`;
  const warning = !storage.works && el("b", { class: "toned fail" }, " This browser does not keep your marks; download them before you leave.");
  const detail = judged.length ? `: ${number(right)} right, ${number(wrong)} wrong; ${number(misses)} missed. ` : ". ";
  fill($("progress"), tally, detail, el("b", {}, news), warning);
  fill($("tally"), tally, warning && ".", warning && warning.cloneNode(true));
  $("download").disabled = !judged.length;
}

function downloadLabels() {
  const answers = judgedHere();
  if (!answers.length) return;
  const text = JSON.stringify({ ...index.labels, policy: index.policy, answers }, null, 2);
  const address = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
  el("a", { href: address, download: "labels.json" }).click();
}

// Adds a file's labels to the reader's own, and says what happened.
function loadLabels(text) {
  const file = parsed(text);
  if (file?.format !== index.labels.format) return "That is not a labels file.";
  if (file.version !== index.labels.version) return `Those labels have version ${file.version}; this report reads ${index.labels.version}.`;
  // Labels that were written by hand may have no digest, and then fit every answer with their id.
  const digests = new Map();
  for (const { id, digest } of rows) if (digest) digests.set(id, (digests.get(id) ?? new Set()).add(digest));
  const digestsOf = (one) => (one?.digest == null ? [...(digests.get(one?.id) ?? [""])] : [one.digest]);
  const answers = Array.isArray(file.answers) && file.answers.flatMap((one) => digestsOf(one).map((digest) => ({ findings: [], ...one, digest })));
  if (!answers || !answers.every(isJudgement)) return "That labels file is damaged, so none of it was loaded.";
  const known = new Set(rows.map(labelKey));
  const fitting = answers.filter((judgement) => known.has(labelKey(judgement)));
  for (const theirs of fitting) {
    const ours = judgementOf(theirs);
    const onlyOurs = ours.findings.filter((mark) => !theirs.findings.some((other) => isSameFinding(mark, other)));
    keep({ ...ours, ...theirs, findings: [...theirs.findings, ...onlyOurs] });
  }
  const strangers = answers.length - fitting.length;
  return `Loaded labels for ${counted(fitting.length, "answer")}${strangers ? `; ${number(strangers)} more fit no answer here` : ""}.`;
}

