// Runs the app that the command line names, as the `electron` command does.
require(require("node:path").resolve(process.argv.slice(1).find((word) => !word.startsWith("-"))));
