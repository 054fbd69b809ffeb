import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionmcp.code.languages import LANGUAGES, language_of
from tests.code.samples import analyse

# Each has an import, a class Cart with a method total, and a documented function tax.
SOURCES = {
    "py": (
        "import os.path as p\nclass Cart:\n    def total(self):\n        return 1\n\n"
        '@cache\ndef tax(amount):\n    """Adds the tax.\n\n    More."""\n    return amount\n',
        "os.path",
        "def tax(amount)",
    ),
    "js": (
        "const fs = require('fs')\nclass Cart { total() { return 1 } }\n"
        "/**\n * Adds the tax.\n * @param amount\n */\n"
        "export const tax = async (amount) => { return amount }\n",
        "fs",
        "tax = async (amount) =>",
    ),
    "ts": (
        "import { a } from './a'\nabstract class Cart { total = (): number => 1 }\n"
        "// Adds the tax.\nexport function tax(\n  amount: number,\n): number { return amount }\n",
        "./a",
        "function tax(amount: number): number",
    ),
    "tsx": (
        "import React from 'react'\nclass Cart { total() { return <b>1</b> } }\n"
        "// Adds the tax.\nconst tax = React.memo((props: Props) => {\n"
        "  return <p>{props.amount}</p>\n})\n",
        "react",
        "tax = React.memo((props: Props) =>",
    ),
    "go": (
        'package shop\nimport (\n\t"net/http"\n)\ntype Cart struct{}\n'
        "func (c *Cart) total() int { return 1 }\n"
        "// Adds the tax.\nfunc tax(amount int) int { return amount }\n",
        "net/http",
        "func tax(amount int) int",
    ),
    "rs": (
        "use std::io::{Read, Write};\nstruct Cart;\nimpl Cart { fn total(&self) -> u8 { 1 } }\n"
        "/// Adds the tax.\n#[inline]\npub fn tax(amount: u8) -> u8 { amount }\n",
        "std::io",
        "pub fn tax(amount: u8) -> u8",
    ),
    "java": (
        "import java.util.List;\nclass Cart {\n  int total() { return 1; }\n"
        "  /** Adds the tax. */\n  @Deprecated\n  static int tax(int amount) { return amount; }\n}\n",
        "java.util.List",
        "static int tax(int amount)",
    ),
    "kt": (
        "import kotlin.math.max\n\nclass Cart {\n  fun total(): Int { return 1 }\n}\n"
        "/** Adds the tax. */\nfun tax(amount: Int): Int = amount\n",
        "kotlin.math.max",
        "fun tax(amount: Int): Int",
    ),
    "swift": (
        "import Foundation\nstruct Cart {}\nextension Cart {\n  func total() -> Int { 1 }\n}\n"
        "/// Adds the tax.\nfunc tax(amount: Int) -> Int { amount }\n",
        "Foundation",
        "func tax(amount: Int) -> Int",
    ),
    "c": (
        "#include <stdio.h>\ntypedef struct { int n; } Cart;\n"
        "/* Adds the tax. */\nchar *tax(int amount)\n{ return 0; }\n",
        "stdio.h",
        "char *tax(int amount)",
    ),
    "cpp": (
        '#include "cart.h"\nclass Cart { int total(); };\nint Cart::\ntotal() { return 1; }\n'
        "// Adds the tax.\ntemplate <class T>\nT &tax(T &amount) { return amount; }\n",
        "cart.h",
        "T &tax(T &amount)",
    ),
    "cs": (
        "using System.IO;\nnamespace Shop;\nclass Cart {\n  int total() => 1;\n"
        "  /// <summary>\n  /// Adds the tax.\n  /// </summary>\n  [Pure]\n"
        "  int tax(int amount) { return amount; }\n}\n",
        "System.IO",
        "int tax(int amount)",
    ),
    "rb": (
        "require 'json'\nclass Cart\n  def total\n    1\n  end\nend\n"
        "# Adds the tax.\ndef tax(amount)\n  amount\nend\n",
        "json",
        "def tax(amount)",
    ),
    "php": (
        "<?php\nuse App\\Money as M;\nclass Cart { function total() { return 1; } }\n"
        "/**\n * Adds the tax.\n */\nfunction tax(int $amount): int { return $amount; }\n",
        "App\\Money",
        "function tax(int $amount): int",
    ),
    "sh": ('source ./lib.sh\n# Adds the tax.\ntax() {\n  echo "$1"\n}\n', "./lib.sh", "tax()"),
}
BROKEN = ("oops(((", "oops = [1, {", "} ) ]")


def symbols(extension, code):
    return {symbol.name: symbol for symbol in analyse(extension, code).symbols[1:]}


def test_every_language_has_a_sample():
    assert {language_of(f"a.{extension}") for extension in SOURCES} == set(LANGUAGES)


@pytest.mark.parametrize("extension", SOURCES)
def test_functions_classes_signatures_docs_and_imports(extension):
    code, module, signature = SOURCES[extension]
    found = symbols(extension, code)
    assert analyse(extension, code).imports == [module]
    assert (found["tax"].signature, found["tax"].doc) == (signature, "Adds the tax.")
    assert "tax" in "".join(code.split("\n")[found["tax"].line - 1 : found["tax"].end_line])
    if extension != "sh":
        assert found["Cart"].kind == "class"
    if extension not in ("sh", "c"):
        assert (found["total"].kind, found["total"].owner) == ("method", "Cart")


@pytest.mark.parametrize("damage", BROKEN)
@pytest.mark.parametrize("extension", SOURCES)
def test_a_syntax_error_costs_only_its_part(extension, damage):
    code = SOURCES[extension][0]
    later = (
        code.removeprefix("<?php\n")
        .replace("package shop\n", "")
        .replace("tax(", "duty(")
        .replace("tax =", "duty =")
    )
    found = symbols(extension, f"{code}\n{damage}\n\n{later}")
    assert {"tax", "duty"} <= found.keys()
    assert found["duty"].line == found["tax"].line + f"{code}\n{damage}\n\n".count("\n") - (
        code.count("\n") - later.count("\n")
    )


def test_functions_written_as_values_are_named_by_where_they_stand():
    code = """
        exports.load = function () {}
        const api = { save: async () => { await put() }, "删除": function () {} }
        app.post("/orders", auth, (request, response) => response.end())
        export default function () {}
        items.map((item) => { return item })
        const total = items.reduce((sum, item) => {
            return sum + item
        })
    """
    assert list(symbols("js", code)) == ["load", "save", "删除", "/orders", "default"]


def test_lines_and_names_survive_text_outside_ascii():
    found = symbols(
        "py", '# 说明\nx = "订单"\n\ndef 计算总价(订单):\n    """计算订单的总价。"""\n    return 1\n'
    )
    assert found["计算总价"][3:7] == (4, 6, "def 计算总价(订单)", "计算订单的总价。")


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("C:\\shop\\Main.PY", "", "python"),
        ("bin/deploy", "#!/usr/bin/env bash\n", "bash"),
        ("bin/tool", "#!/usr/bin/python3.12 -u\n", "python"),
        ("v1.2/LICENSE", "MIT", None),
        ("notes.md", "#!/bin/sh", None),
    ],
)
def test_language_by_extension_or_interpreter(path, text, language):
    assert language_of(path, text) == language


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(SOURCES)),
    st.integers(0, 300),
    st.integers(0, 40),
    st.text("(){}\"'`#/*\n\\é字 a.:", max_size=8),
)
def test_any_damage_leaves_symbols_within_the_file(extension, start, length, inserted):
    code = SOURCES[extension][0]
    code = code[:start] + inserted + code[start + length :]
    for symbol in analyse(extension, code).symbols:
        assert 1 <= symbol.line <= symbol.end_line <= code.count("\n") + 1


@pytest.mark.parametrize(
    ("extension", "code"),
    [
        ("js", "function f() {\n" * 30_000),
        ("js", "x = " + "(() => \n" * 50_000),
        ("py", "def f(\n\n" * 30_000),
        ("py", "import stripe\n" + "def f():\n  pass\nx = stripe.a\n" * 15_000),
        ("py", "from redis import a\n" * 20_000),
        ("ts", "a<\n" * 100_000),
        ("sh", "f() {\n" + '"$(\n' * 45_000),
    ],
    ids=lambda value: value[:12].strip(),
)
def test_degenerate_files_take_bounded_time(extension, code):
    start = time.process_time()
    analyse(extension, code)
    assert time.process_time() - start < 15


def test_a_long_comment_gives_its_first_line():
    code = "/**\n * Signs in.\n" + " * An example.\n" * 150 + " */\nfunction signIn() {}\n"
    assert analyse("ts", code).symbols[1].doc == "Signs in."


def test_a_signature_leaves_out_block_comments():
    code = "function open(\n  /** Where it is. */\n  path: string,\n  glob = 'src/*',\n) {}\n"
    assert analyse("ts", code).symbols[1].signature == "function open(path: string, glob = 'src/*')"


@pytest.mark.parametrize(("rest", "doc"), [('"""Sends texts."""\n', "Sends texts."), ("x = 1\n", "")])
def test_a_licence_with_empty_lines_is_not_a_file_s_description(rest, doc):
    assert analyse("py", f"# BSD License\n#\n# Copyright 2020\n\n{rest}").symbols[0].doc == doc
