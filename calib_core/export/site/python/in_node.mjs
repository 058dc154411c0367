// Runs a line of Python in Pyodide. The folder that it is started in is /mounted there, and its home/ is on the path.
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("package/pyodide.mjs"));
const python = await loadPyodide({ env: { PYTHONDONTWRITEBYTECODE: "1" } });
python.mountNodeFS("/mounted", process.cwd());
try {
  python.runPython(`import sys; sys.path.insert(0, "/mounted/home"); ${process.argv[2]}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
