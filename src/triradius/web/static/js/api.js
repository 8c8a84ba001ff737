// Calls to the server. A failed call throws an Error whose message can be shown.

export async function request(path, { query = {}, ...options } = {}) {
  // Not a relative address: fetch rejects those when the page's own address holds a token.
  const url = new URL(`review/${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server is not answering.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The server answered ${response.status}.`);
}

export const get = async (path, query) => (await request(path, { query })).json();

export async function post(path, data = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(data) })).json();
}
