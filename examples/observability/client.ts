// Guard a model's answer through the sidecar. It needs only fetch: npx tsx client.ts http://127.0.0.1:8484

interface Message {
  role: string;
  content: string;
  name?: string;
}

// The keys used here. /openapi.json describes them all.
interface Check {
  action: string;
  findings: { grader: string; rule: string; text: string }[];
  text: string | null;
  append: Message[];
}

const sidecar = process.argv[2] ?? "http://127.0.0.1:8484";
const token = process.env.GROUNDWIRE_TOKEN;

// It throws if the sidecar cannot be reached, so that no unchecked draft is delivered.
async function check(messages: Message[]): Promise<Check> {
  const response = await fetch(`${sidecar}/v1/check`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token ? { authorization: `Bearer ${token}` } : {}) },
    body: JSON.stringify({ messages }),
    signal: AbortSignal.timeout(10_000),
  });
  if (!response.ok) throw new Error(`groundwire answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Check;
}

// The policy's max_reasks ends the loop.
async function guarded(messages: Message[], ask: (messages: Message[]) => Promise<string>): Promise<string> {
  for (;;) {
    const result = await check([...messages, { role: "assistant", content: await ask(messages) }]);
    console.log(`${result.action}:`, result.findings.map((f) => `${f.grader}.${f.rule} ${f.text}`).join(", ") || "sound");
    if (result.text !== null) return result.text;
    messages = [...messages, ...result.append];
  }
}

// Stands in for your model. It invents a figure until it is told so.
async function model(messages: Message[]): Promise<string> {
  return messages.at(-1)?.content.includes("12%") ? "Rent is AED 91,000." : "Rent is AED 91,000, up 12%.";
}

const conversation = [
  { role: "user", content: "What is the rent?" },
  { role: "tool", name: "get_rent", content: JSON.stringify({ median: 91000, currency: "AED" }) },
];
guarded(conversation, model).then(console.log);
