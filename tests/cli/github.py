"""Plays GitHub Actions workflows. Their own steps, conditions and scripts run as they are written.
GitHub's actions are stood in for by copies between folders, and its API by a list."""

import fnmatch
import itertools
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
REPOSITORY_ID = 7

# Building kerf takes minutes, so this checks that make has a rule for all that it is asked for, and
# lends the programs of this checkout.
MAKE = """#!/bin/sh
set -e
[ "$2" -ef "$CHECKOUT" ] && exit
"$REAL_MAKE" --dry-run "$@" >/dev/null
mkdir "$2/build"
ln -s "$CHECKOUT/build/bin" "$2/build/bin"
"""

GITHUB_SCRIPT = """
const { script, artifacts, id } = JSON.parse(require("fs").readFileSync(0));
const listArtifactsForRepo = async ({ name }) => {
  if (!artifacts) throw new Error("Resource not accessible by integration");
  return artifacts.filter((artifact) => artifact.name === name);
};
const get = async () => ({ data: { id, default_branch: "main" } });
const github = {
  rest: { actions: { listArtifactsForRepo }, repos: { get } },
  paginate: (method, parameters) => method(parameters),
};
const core = { setOutput: (name, value) => console.log(`${name}=${value}`), notice: console.error };
const AsyncFunction = (async () => {}).constructor;
AsyncFunction("github", "context", "core", script)(github, { repo: {} }, core);
"""


def read_yaml(text):
    """With every value as text, as GitHub hands it to a step."""
    return yaml.load(text, yaml.BaseLoader)


def evaluate(expression, context):
    def to_python(match):
        word = match[0]
        if word[0] == "'":
            return word
        if word in ("&&", "||", "always()"):
            return {"&&": "and", "||": "or", "always()": "True"}[word]
        value = context
        for name in word.split("."):
            value = value.get(name, "") if value else ""
        return repr(value)

    return eval(re.sub(r"'[^']*'|&&|\|\||always\(\)|[a-z][\w.-]*", to_python, expression))


def expand(values, context):
    def fill(text):
        return re.sub(r"\$\{\{ (.*?) }}", lambda match: str(evaluate(match[1], context)), text)

    return {name: fill(text) for name, text in values.items()}


def read_outputs(text):
    return dict(line.split("=", 1) for line in text.splitlines())


@dataclass
class GitHub:
    """What outlasts a job. `project` is the repository as it is pushed."""

    folder: Path
    project: Path
    variables: dict = field(default_factory=dict)
    caches: list = field(default_factory=list)
    artifacts: list = field(default_factory=list)
    scans: list = field(default_factory=list)
    numbers: itertools.count = field(default_factory=lambda: itertools.count(9001))
    builds_kerf: bool = False

    def new_folder(self):
        path = self.folder / f"folder {next(self.numbers)}"
        path.mkdir(parents=True)
        return path

    def play(self, workflow, **event):
        [job] = workflow["jobs"].values()
        return Job(self, workflow["permissions"], **event).play(job["steps"])


class Job:
    def __init__(self, github, permissions, event="schedule", branch="main", run=None, fork=False):
        self.github, self.permissions = github, permissions
        self.workspace, self.temporary = github.new_folder(), github.new_folder()
        self.log, self.green = "", True
        self.run = {
            "id": run or next(github.numbers),
            "head_branch": branch,
            "head_repository_id": REPOSITORY_ID + fork,
        }
        self.about = {
            "event_name": event,
            "run_id": self.run["id"],
            "run_attempt": 1,
            "token": "token",
            "ref_name": "1/merge" if event == "pull_request" else branch,
            "base_ref": "main" if event == "pull_request" else "",
        }
        self.env = {name: text for name, text in os.environ.items() if not name.startswith("MAKE")}
        self.env |= {"RUNNER_TEMP": self.temporary, "GITHUB_RUN_ID": str(self.run["id"])}
        self.env["GITHUB_SHA"] = f"commit{self.run['id']}"
        for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"):
            self.env[name] = self.temporary / name
            self.env[name].touch()
        if not github.builds_kerf:
            (self.temporary / "make").write_text(MAKE)
            (self.temporary / "make").chmod(0o755)
            self.env |= {"REAL_MAKE": shutil.which("make"), "CHECKOUT": ROOT}
            self.env["PATH"] = f"{self.temporary}:{self.env['PATH']}"

    @property
    def summary(self):
        return self.env["GITHUB_STEP_SUMMARY"].read_text()

    def play(self, steps, inputs=None, action=""):
        context = {"github": self.about, "vars": self.github.variables, "inputs": inputs}
        context["steps"] = {}
        for step in steps:
            condition = step.get("if", "always()" if self.green else "''")
            if not (self.green or "always()" in condition) or not evaluate(condition, context):
                continue
            env = self.env | expand(step.get("env", {}), context) | {"GITHUB_ACTION_PATH": action}
            env["PATH"] = ":".join([*env["GITHUB_PATH"].read_text().splitlines(), env["PATH"]])
            if "run" in step:
                assert "${{" not in step["run"], "a value would be read as code"
                good, outputs = self.shell(step, env)
            else:
                good, outputs = self.use(step["uses"], expand(step.get("with", {}), context), env)
            self.green &= good
            outcome = "success" if good else "failure"
            context["steps"][step.get("id")] = {"outputs": outputs, "outcome": outcome}
        return self

    def wait(self, step, process):
        return process.wait(timeout=1800 if self.github.builds_kerf else 280)

    def shell(self, step, env):
        shell = ["bash", "-eo", "pipefail"] if step.get("shell") == "bash" else ["sh", "-e"]
        env["GITHUB_OUTPUT"].write_text("")
        with open(self.temporary / "log", "a") as log:
            options = {"cwd": self.workspace, "env": env, "stdout": log, "stderr": log}
            status = self.wait(step, subprocess.Popen([*shell, "-c", step["run"]], **options))
        self.log += (self.temporary / "log").read_text(errors="replace")
        (self.temporary / "log").unlink()
        return status == 0, read_outputs(env["GITHUB_OUTPUT"].read_text())

    def use(self, name, given, env):
        name = name.split("@")[0]
        if name.startswith("./") or name == "OWNER/kerf":
            folder = self.workspace / name if name.startswith("./") else ROOT
            action = read_yaml((folder / "action.yml").read_text())
            inputs = {key: about["default"] for key, about in action["inputs"].items()}
            assert given.keys() <= inputs.keys()
            return self.play(action["runs"]["steps"], inputs | given, folder).green, {}
        if name == "actions/github-script":
            return self.github_script(given, env)
        stand_in = {
            "actions/checkout": self.checkout,
            "actions/cache/restore": self.restore_cache,
            "actions/cache/save": self.save_cache,
            "actions/upload-artifact": self.upload,
            "actions/download-artifact": self.download,
            "github/codeql-action/upload-sarif": self.scan,
        }[name]
        return True, stand_in(given) or {}

    def checkout(self, given):
        shutil.copytree(self.github.project, self.workspace, dirs_exist_ok=True)

    def restore_cache(self, given):
        for scope in (self.about["ref_name"], "main"):
            for branch, key, folder in reversed(self.github.caches):
                if branch == scope and key.startswith(given["restore-keys"]):
                    shutil.copytree(folder, self.workspace / given["path"], dirs_exist_ok=True)
                    return {"cache-matched-key": key}

    def save_cache(self, given):
        folder = self.github.new_folder()
        shutil.copytree(self.workspace / given["path"], folder, dirs_exist_ok=True)
        self.github.caches.append((self.about["ref_name"], given["key"], folder))

    def upload(self, given):
        folder = self.github.new_folder()
        paths = [self.workspace / line for line in given["path"].splitlines()]
        for path in filter(Path.exists, paths):
            if path.is_file():
                shutil.copy(path, folder)
            else:
                to = folder / path.name if len(paths) > 1 else folder
                shutil.copytree(path, to, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        self.github.artifacts.append(
            {
                "name": given["name"],
                "folder": str(folder),
                "expired": False,
                "created_at": f"{2000 + len(self.github.artifacts)}-01-01T00:00:00Z",
                "workflow_run": self.run,
            }
        )

    def download(self, given):
        run = int(given["run-id"]) if given.get("github-token") else self.run["id"]
        found = [
            artifact
            for artifact in self.github.artifacts
            if artifact["workflow_run"]["id"] == run
            and fnmatch.fnmatch(artifact["name"], given.get("name") or given["pattern"])
        ]
        assert found or "pattern" in given
        for artifact in found:
            assert not artifact["expired"]
            to = self.workspace / given["path"] / (artifact["name"] if len(found) > 1 else "")
            shutil.copytree(artifact["folder"], to)

    def github_script(self, given, env):
        artifacts = self.github.artifacts if "actions" in self.permissions else None
        request = json.dumps({**given, "artifacts": artifacts, "id": REPOSITORY_ID})
        command = ["node", "-e", GITHUB_SCRIPT]
        result = subprocess.run(command, input=request, env=env, capture_output=True, text=True)
        self.log += result.stderr
        return result.returncode == 0, read_outputs(result.stdout)

    def scan(self, given):
        self.github.scans.append(json.loads((self.workspace / given["sarif_file"]).read_text()))
