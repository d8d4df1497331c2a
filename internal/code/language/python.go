package language

import (
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// Python is the Python language.
const Python Language = "python"

var python = Facts{
	ID: Python, Name: "Python", Extensions: []string{".py", ".pyi"},
	Import: pattern(`^ (import|from)\s`),
	InertModules: strings.Fields(`
		abc argparse array ast asyncio base64 binascii bisect calendar codecs collections concurrent configparser
		contextlib contextvars copy csv ctypes dataclasses datetime decimal enum errno fcntl fnmatch functools gc glob
		gzip hashlib heapq hmac http importlib inspect io ipaddress itertools json logging math multiprocessing
		operator os pathlib pickle platform pprint queue random re secrets select shlex shutil signal socket sqlite3
		ssl stat string struct subprocess sys tempfile textwrap threading time traceback types typing unittest urllib
		uuid warnings weakref zlib`),
	Files: Files{
		Manifests: words.Of("pyproject.toml poetry.lock uv.lock pdm.lock pipfile pipfile.lock setup.cfg"),
		Build:     words.Of("setup.py manifest.in"),
		Tooling:   words.Of(".flake8 .pylintrc mypy.ini ruff.toml .ruff.toml .isort.cfg pyrightconfig.json .bandit"),
		Testing:   words.Of("conftest.py pytest.ini tox.ini .coveragerc tests.py"),

		Declarations: []string{".pyi"}, BuildsManuals: true,
	},
	Comments: Comments{
		Line: "#", Open: `"""`, Close: `"""`, DocFollows: true,
		Directive: pattern(`^#!`, `coding[:=] [\w-]+`, `^# (cython|distutils|pythran)\b`),
		Readers:   []string{"__doc__", "getdoc", "ply", "yacc", "tool", "mcp", "function_tool"},
	},
	Tests: Tests{
		Files: []Affix{{Prefix: "test_"}, {Suffix: "_test"}},
		// These are test-and-set operations, and numbered migrations.
		NotFiles: pattern(`(^|/)(test_and_|\d)[^/]*$`),
		// This is the layout of behave.
		OtherFiles: pattern(`^features/(.*/)?(environment\.py$|steps/)`),

		Name:        pattern(`^test`, `_test$`),
		NotCase:     pattern(`^@(\w+\.)?fixture\b`),
		Declaration: pattern(`\bdef\s+(test\w*)`),

		SetUp: pattern(`^(setUp|asyncSetUp|setup)(Class|_\w+)?$`),

		Skip: pattern(
			`@ (\w+ \. )*(skip|xfail|expectedFailure)\b`, `@ (\w+ \. )*skip(if|If) \( True\b`,
			`\b(pytest \. (skip|xfail)|self \. skipTest) \(`, `\braise\s+(unittest \. )?SkipTest\b`),
		SkipFile:  pattern(`^pytestmark =.*\bmark \. (skip|xfail)\b`, `^pytest \. skip \(`),
		FileMark:  "pytestmark",
		MaySkip:   pattern(`\b(mark \. skipif|skip(If|Unless)|importorskip)\b`, `= pytest \. mark \. skip\b`),
		Assertion: pattern(`\bassert\b`, `\b(raises|warns|fail) \(`, namedAssertion),
		Failure:   pattern(`\braise\s+AssertionError\b`),
	},
	Semantics: Semantics{
		ReentrantLocks: true,
		Printers:       words.Of("__repr__ __str__"), Constructors: words.Of("__init__"),
	},
	Skeleton: Skeleton{Template: "python", Test: "test_{snake}", File: "tests/test_{snake}"},
}
