// download.mjs URL PROGRAM: saves a program, if it matches the checksum at URL.sha256.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";

/**
 * @param {string} url
 * @returns {Promise<Buffer>}
 */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

const [url, program] = process.argv.slice(2);
try {
  const [bytes, checksum] = await Promise.all([download(url), download(`${url}.sha256`)]);
  if (!String(checksum).startsWith(createHash("sha256").update(bytes).digest("hex"))) throw new Error("wrong checksum");
  writeFileSync(program, bytes, { mode: 0o755 });
} catch (error) {
  console.error(`cannot get ${url} (${error}): install it yourself, and run this again`);
  process.exit(1);
}
