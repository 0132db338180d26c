#!/usr/bin/env node
// @ts-check
// Starts the native `tenter` of this platform. Hosts call the installed hooks directly, not this.
"use strict";

const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`tenter: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function executable() {
  const platform = `${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "tenter.exe" : "tenter";
  try {
    return require.resolve(`@tenter/${platform}/${file}`);
  } catch {
    return fail(
      `the package @tenter/${platform} is not installed. Tenter runs on Linux, macOS and Windows, ` +
        "on x64 and arm64; there, install it again without --omit=optional.",
    );
  }
}

const ran = spawnSync(executable(), process.argv.slice(2), { stdio: "inherit" });
if (ran.error) fail(ran.error.message);
process.exit(ran.signal ? 128 + constants.signals[ran.signal] : ran.status);
