package source

import (
	"path"
	"slices"
	"strings"
)

const (
	proseExtensions = ".md .markdown .mdx .rst .adoc .asciidoc .rdoc .pod .texi"
	imageExtensions = ".png .jpg .jpeg .gif .svg .webp .ico .pdf .drawio .excalidraw .puml .mmd"
	noticeNames     = "readme license licence copying notice authors contributors contributing maintainers owners " +
		"owners_aliases codeowners changelog changes history news releasenotes release-notes release_notes " +
		"00-releasenotes dco patents thanks todo install bugs security governance adopters citation copyright"
	ciNames = ".travis.yml .gitlab-ci.yml .cirrus.yml .drone.yml appveyor.yml .appveyor.yml azure-pipelines.yml jenkinsfile " +
		"codecov.yml .codecov.yml codecov.yaml .codecov.yaml .coveralls.yml .mergify.yml renovate.json renovate.json5 " +
		".renovaterc .renovaterc.json .asf.yaml .pre-commit-config.yaml bors.toml sonar-project.properties " +
		".releaserc .releaserc.json release-please-config.json .release-please-manifest.json"
	toolingNames = ".gitignore .gitattributes .mailmap .git-blame-ignore-revs .editorconfig .clang-format .clang-format-ignore " +
		".clang-tidy rustfmt.toml .rustfmt.toml clippy.toml .clippy.toml deny.toml .flake8 .pylintrc mypy.ini ruff.toml " +
		".ruff.toml .isort.cfg pyrightconfig.json .codespellrc typos.toml .typos.toml _typos.toml staticcheck.conf " +
		".licenserc.yaml checkstyle.xml .shellcheckrc"
	toolingPrefixes = ".golangci. .eslint eslint.config. .prettier prettier.config. .markdownlint .yamllint commitlint.config. .commitlintrc"
	testNames       = "conftest.py pytest.ini tox.ini .coveragerc tests.py tests.rs test.rs"
	testPrefixes    = "jest.config. vitest.config. vitest.setup. .mocharc karma.conf. playwright.config."
	websiteNames    = "mkdocs.yml mkdocs.yaml book.toml .readthedocs.yml .readthedocs.yaml doxyfile netlify.toml cname"
	dependencyNames = "go.mod go.sum go.work.sum cargo.toml cargo.lock package.json package-lock.json npm-shrinkwrap.json " +
		"yarn.lock pnpm-lock.yaml bun.lock pom.xml build.gradle build.gradle.kts libs.versions.toml gradle.lockfile " +
		"pyproject.toml poetry.lock uv.lock pdm.lock pipfile pipfile.lock vcpkg.json conanfile.txt"
	buildNames = "makefile gnumakefile cmakelists.txt configure configure.ac makefile.am meson.build build build.bazel " +
		"workspace module.bazel setup.py setup.cfg manifest.in gradle.properties settings.gradle settings.gradle.kts " +
		"tsconfig.json rust-toolchain rust-toolchain.toml .go-version go.work .gitmodules .dockerignore justfile " +
		".goreleaser.yml .goreleaser.yaml"
	deploymentNames   = "chart.yaml chart.lock kustomization.yaml kustomization.yml procfile fly.toml skaffold.yaml"
	deploymentFolders = "deploy deployment deployments helm chart charts k8s kubernetes kustomize manifests terraform ansible docker systemd"
	dataExtensions    = ".yml .yaml .toml .json .ini .conf .cfg .properties .xml .env"
)

func roleOfName(folders []string, name string) Role {
	if isCode(name) {
		return roleOfCode(folders, name)
	}
	lower := strings.ToLower(name)
	if role := roleOfKnownName(lower); role != "" {
		return role
	}
	extension := path.Ext(lower)
	switch {
	case among(extension, proseExtensions+" "+imageExtensions) || isNotice(name):
		return RoleDocs
	case among(extension, ".proto .thrift .fbs .capnp .avsc .avdl .sql .cql .graphql"):
		return RoleSchema
	case extension == ".feature":
		return RoleTest
	case among(extension, ".mk .cmake .bzl .gradle"):
		return RoleBuild
	case isRequirements(folders, lower):
		return RoleDependency
	case isDeployment(folders, lower):
		return RoleDeployment
	case among(extension, dataExtensions):
		return RoleConfig
	}
	return RoleSource
}

func roleOfKnownName(name string) Role {
	switch {
	case among(name, ciNames):
		return RoleCI
	case among(name, toolingNames) || startsWithOneOf(name, toolingPrefixes):
		return RoleTooling
	case among(name, testNames) || startsWithOneOf(name, testPrefixes):
		return RoleTest
	case among(name, websiteNames):
		return RoleWebsite
	case among(name, dependencyNames):
		return RoleDependency
	case among(name, buildNames):
		return RoleBuild
	}
	return ""
}

func roleOfCode(folders []string, name string) Role {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case isTestCode(folders, stem, extension):
		return RoleTest
	case hasAnySuffix(stem, ".pb", ".pb.gw", "_pb2", "_pb2_grpc", "_pb", "_generated", ".generated", ".gen", "_gen", ".min") ||
		strings.HasPrefix(stem, "zz_generated"):
		return RoleGenerated
	case extension == ".go" || extension == ".java":
		return RoleSource
	case hasAnySuffix(stem, "_bench", "_benchmark", ".bench") && extension != ".rs" && extension != ".py":
		return RoleBenchmark
	}
	if role := roleOfKnownName(name); role != "" {
		return role
	}
	return RoleSource
}

// isTestCode follows each language's own convention, so test_and_set.go and ABTest.java under src/main are not tests.
func isTestCode(folders []string, stem, extension string) bool {
	switch extension {
	case ".go":
		return strings.HasSuffix(stem, "_test")
	case ".java":
		return hasAnySuffix(stem, "Test", "Tests") && !slices.Contains(folders, "main")
	case ".py":
		if stem != "" && stem[0] >= '0' && stem[0] <= '9' {
			return false // a numbered migration
		}
		isBehave := folders[0] == "features" && (stem == "environment" || slices.Contains(folders, "steps"))
		return isBehave || strings.HasPrefix(stem, "test_") && !strings.HasPrefix(stem, "test_and_") || strings.HasSuffix(stem, "_test")
	case ".rs":
		return hasAnySuffix(stem, "_test", "_tests")
	}
	return hasAnySuffix(stem, ".test", ".spec", "_test", "-test", "_tests", "_unittest", "_fuzzer")
}

// isNotice knows LICENSE, NOTICE.txt and LICENSE-MIT, but not a script called install.
func isNotice(name string) bool {
	stem, isText := strings.CutSuffix(name, ".txt")
	if !isText && stem != strings.ToUpper(stem) {
		return false
	}
	stem = strings.ToLower(stem)
	return among(stem, noticeNames) || startsWithOneOf(stem, "license- license. notice- notice. copying. readme.")
}

func isRequirements(folders []string, name string) bool {
	return path.Ext(name) == ".txt" &&
		(strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || folders[len(folders)-1] == "requirements")
}

func isDeployment(folders []string, name string) bool {
	return among(name, deploymentNames) || among(path.Ext(name), ".dockerfile .tf .tfvars .service .socket .nomad") ||
		startsWithOneOf(name, "dockerfile containerfile docker-compose compose.") ||
		slices.ContainsFunc(folders, func(folder string) bool { return among(folder, deploymentFolders) })
}

func startsWithOneOf(name, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
