// An HTTP client that is light enough to share two cores with the daemon that it measures.
import { once } from "node:events";
import { connect } from "node:net";

const KEPT_BYTES = 1000;

export function requestBytes(method, path, body, headers = "") {
  const text = body ? JSON.stringify(body) : "";
  const head = `${method} ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n${headers}`;
  return Buffer.from(`${head}Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
}

/** One connection. ask(bytes) gives the start of the response, once all of it has come. */
export async function openClient(daemon) {
  let text, missing, answer;
  const callback = (size, buffer) => {
    if (!missing) {
      text = buffer.latin1Slice(0, Math.min(size, KEPT_BYTES));
      missing = text.indexOf("\r\n\r\n") + 4 + parseInt(text.slice(text.indexOf("Content-Length: ") + 16));
    }
    missing -= size;
    if (!missing) answer(text);
  };
  const port = new URL(daemon.url).port;
  const socket = connect({ host: "127.0.0.1", port, noDelay: true, onread: { buffer: Buffer.alloc(1 << 16), callback } });
  await once(socket, "connect");
  return {
    ask: (bytes) =>
      new Promise((resolve) => {
        answer = resolve;
        socket.write(bytes);
      }),
    close: () => socket.destroy(),
  };
}

/** Submits jobs and waits for each to succeed, over several connections. Returns jobs a second. */
export async function runJobs(daemon, count, connections, requestOf) {
  const clients = await Promise.all(Array.from({ length: connections }, () => openClient(daemon)));
  const began = performance.now();
  let sent = 0;
  const keepAsking = async (client) => {
    while (sent < count) {
      const response = await client.ask(requestBytes("POST", "/v1/jobs", requestOf(sent++), "Prefer: wait=600\r\n"));
      if (!response.includes('"status":"successful"')) throw new Error(response);
    }
    client.close();
  };
  await Promise.all(clients.map(keepAsking));
  return (1000 * count) / (performance.now() - began);
}
