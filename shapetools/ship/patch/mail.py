"""A commit, as `git format-patch` writes one."""

import difflib
import email.header
import email.utils
import re

from shapetools.ship.patch.tree import File, Tree
from shapetools.system.processes import run_program

_NO_AUTHOR = ("shapetools", "shapetools@example.invalid")
_MAX_NAME_LENGTH = 52
# `git am` would end the message, or the mail, at such a line.
_LOOKS_LIKE_PATCH = re.compile(r"^(?=---|diff -|Index: |From )", re.MULTILINE)


def file_name(title: str, number: int) -> str:
    words = re.sub(r"\.+", ".", "-".join(re.findall(r"[A-Za-z0-9._]+", title)))
    return f"{number:04}-{words.strip('.-')[:_MAX_NAME_LENGTH]}.patch"


def mail(tree: Tree, title: str, body: str, number: int, count: int) -> str:
    subject = title if title.isascii() else email.header.Header(title, "utf-8").encode()
    body = _LOOKS_LIKE_PATCH.sub("  ", re.sub(r"\r\n?", "\n", body).replace("\0", ""))
    return (
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001\n"
        f"From: {_author(tree)}\n"
        f"Date: {email.utils.formatdate(localtime=True)}\n"
        f"Subject: [PATCH{f' {number}/{count}' if count > 1 else ''}] {subject}\n"
        "MIME-Version: 1.0\n"
        "Content-Type: text/plain; charset=UTF-8\n"
        "Content-Transfer-Encoding: 8bit\n\n"
        # `git am` strips the subject of its [mlir][dialect]. If the body overrides it with an
        # empty one, the next line becomes the title as it stands.
        f"Subject:\n\n{title}\n\n{body.rstrip()}\n---\n{''.join(map(_diff, tree.changed()))}"
    )


def _author(tree: Tree) -> str:
    name, address = (_configured(tree, key) for key in ("user.name", "user.email"))
    if not (name and address and address.isascii()):
        name, address = _NO_AUTHOR
        tree.note("git has no user.name and user.email, so run `git commit --amend --reset-author`")
    return email.utils.formataddr((name, address))


def _configured(tree: Tree, key: str) -> str:
    try:
        done = run_program(["git", "config", key], cwd=tree.root)
    except OSError:  # git is not installed.
        return ""
    return " ".join(done.stdout.decode(errors="replace").split())


def _diff(file: File) -> str:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (file.original or "", file.text))
    is_new = file.original is None
    lines = difflib.unified_diff(
        old, new, "/dev/null" if is_new else f"a/{file.path}", f"b/{file.path}"
    )
    parts = [f"diff --git a/{file.path} b/{file.path}\n"]
    if is_new:
        parts.append("new file mode 100644\n")
    for line in lines:
        parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts)
