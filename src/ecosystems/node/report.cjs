// Loaded into every node process of a check. It has jest, vitest and mocha also write their results to a file,
// and has turbo, nx and pnpm run every package's tests and show what they print.
'use strict'
const fs = require('fs')
const path = require('path')

/** @returns {string} The report's name. The file is empty until the runner has finished. */
function beginReport() {
  const file = path.join(__dirname, `${Date.now()}-${process.pid}.json`)
  fs.writeFileSync(file, '')
  // A runner that a test starts is no part of the check.
  process.env.OMGHC_IN_RUNNER = '1'
  return file
}

/** @param {...string} flags */
function addFlags(...flags) {
  const end = process.argv.indexOf('--')
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags)
}

/** @param {string} root Mocha's own folder. */
function listenToMocha(root) {
  const { prototype } = require(path.join(root, 'lib', 'runner'))
  const { run } = prototype
  prototype.run = function (/** @type {unknown[]} */ ...args) {
    if (!process.env.OMGHC_IN_RUNNER) {
      const file = beginReport()
      /** @type {object[]} */
      const testResults = []
      for (const [event, status] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'pending']]) {
        this.on(event, (/** @type {any} */ test, /** @type {any} */ error) => {
          const titles = test.titlePath ? test.titlePath() : [test.fullTitle()]
          const message = error ? `${error.message}\n${error.stack || ''}` : ''
          const result = { title: titles.pop(), ancestorTitles: titles, status, failureMessages: [message] }
          testResults.push({ name: test.file || '', isHook: test.type === 'hook', assertionResults: [result] })
        })
      }
      this.on('end', () => fs.writeFileSync(file, JSON.stringify({ testResults })))
    }
    return run.apply(this, args)
  }
}

/** @returns {boolean} Whether vitest's settings here choose its reporters, which a flag would replace. */
function hasReporters() {
  const configs = fs.readdirSync('.').filter((name) => /^vite(st)?\.config\./.test(name))
  return configs.some((name) => fs.readFileSync(name, 'utf8').includes('reporters'))
}

/**
 * turbo and nx can hide the output of tasks that pass, and with it their results.
 * @param {RegExp} flag
 * @param {string} replacement
 */
function replaceFlag(flag, replacement) {
  const at = process.argv.findIndex((arg) => flag.test(arg))
  if (at >= 0) {
    process.argv.splice(at, process.argv[at].includes('=') ? 1 : 2)
  }
  addFlags(replacement)
}

/** @returns {boolean} Whether pnpm runs tests in several packages. In just one, `--no-bail` would make it exit 0. */
function isRecursiveTest() {
  const args = process.argv.slice(2).filter((arg) => arg !== 'run')
  const isRecursive = /^(-r|--recursive|--parallel|-F|--filter(=.*)?)$/.test(args[0])
  return isRecursive && !args.includes('exec') && args.some((arg) => /^test(:|$)/.test(arg))
}

try {
  const program = fs.realpathSync(process.argv[1]).replace(/\\/g, '/')
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(program)
  const isOwnWay = (/** @type {string} */ arg) => /^(--(json|outputFile|reporter|listTests|showConfig|version|help|clearCache)|list$|bench$)/.test(arg)
  const mayAddFlags = !process.env.OMGHC_IN_RUNNER && !process.argv.slice(2).some(isOwnWay)
  if (mocha) {
    listenToMocha(mocha[1])
  } else if (mayAddFlags && program.endsWith('/turbo/bin/turbo') && /^(run$|test)/.test(process.argv[2])) {
    replaceFlag(/^--output-logs/, '--output-logs=full')
    if (!process.argv.some((arg) => arg.startsWith('--continue'))) {
      addFlags('--continue')
    }
  } else if (mayAddFlags && /\/nx\/(dist\/)?bin\/nx\.js$/.test(program) && /^(run-many|affected)$/.test(process.argv[2])) {
    replaceFlag(/^--output-?style/i, '--output-style=stream')
  } else if (mayAddFlags && /\/pnpm\.[cm]?js$/.test(program) && isRecursiveTest()) {
    // Without `--stream`, a lone package's lines have no prefix, so its tests would be renamed by a second one.
    process.argv.splice(2, 0, ...['--no-bail', '--stream'].filter((flag) => !process.argv.includes(flag)))
  } else if (mayAddFlags && /\/jest(-cli)?\/bin\/jest\.js$/.test(program)) {
    addFlags('--json', `--outputFile=${beginReport()}`)
  } else if (mayAddFlags && program.endsWith('/vitest/vitest.mjs') && !hasReporters()) {
    addFlags('--reporter=default', '--reporter=json', `--outputFile.json=${beginReport()}`)
  }
} catch (_) {
  // Not a runner, or one that has changed. What it prints is still read.
}
