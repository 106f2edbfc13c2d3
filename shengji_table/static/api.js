// A failure carries the server's `error` code, which text.js translates.

export async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, options);
    answer = await response.json();
  } catch {
    throw { error: "offline" };
  }
  if (!response.ok) throw answer;
  return answer;
}
