package tool

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/proof"
)

var (
	jvmSource  = regexp.MustCompile(`\.(java|kt|scala|groovy)$`)
	jvmPackage = regexp.MustCompile(`(?m)^package +([\w.]+)`)
	jvmClass   = regexp.MustCompile(`(?m)^([ \t]*)(?:(?:@[\w.]+(?:\(.*\))?|\w+) +)*class (\w+)`)
	// sourceSet captures a module's folder and the name of a set of sources in it.
	sourceSet = regexp.MustCompile(`^(?:(.*?)/)?src/(\w+)/(?:java|kotlin|scala|groovy)/`)
)

// Both tools fetch what runs the tests only when they are about to run one. So the Fetch step asks for a method that
// no class has. It compiles on the way, which is why there is no Build step.
const noSuchMethod = "testplanRunsNothing"

// jvmStart allows for the tool's own start, and for compiling what a request has changed.
const jvmStart = time.Minute

func jvmRecipe(j job) (Recipe, error) {
	dir, err := j.project("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
	if err != nil {
		return Recipe{}, err
	}
	class := strings.TrimSuffix(path.Base(j.Path), path.Ext(j.Path))
	text := j.read(j.Path)
	if j.Owner != "" && j.Owner != class {
		class = binaryName(text, j.Owner)
	}
	if match := jvmPackage.FindStringSubmatch(text); match != nil {
		class = match[1] + "." + class
	}
	if j.has(path.Join(dir, "pom.xml")) {
		return mavenRecipe(j, dir, class), nil
	}
	return gradleRecipe(j, dir, class), nil
}

// binaryName joins a class to those around it, as in Outer$Inner.
func binaryName(text, class string) string {
	for names := range nestings(jvmClass, text) {
		if names[len(names)-1] == class {
			return strings.Join(names, "$")
		}
	}
	return class
}

// mavenRecipe builds the modules that the test needs in one reactor, and installs none.
func mavenRecipe(j job, module, class string) Recipe {
	root := module
	for _, folder := range upwards(module)[1:] {
		if strings.Contains(j.read(path.Join(folder, "pom.xml")), "<module>"+within(folder, root)) {
			root = folder
		}
	}
	selecting := func(method string) string {
		if method != "" && strings.Contains(j.read(j.Path), "Parameterized.class") {
			method += "+" + method + "[*]" // JUnit 4 puts a case's parameters in its name.
		}
		args := []string{"test", "-Dtest=" + strings.TrimSuffix(class+"#"+method, "#")}
		if root != module {
			args = append(args, "-pl", operand(within(root, module)), "-am", "-Dsurefire.failIfNoSpecifiedTests=false")
		}
		return words(args...)
	}
	const mvn = "mvn -B -q -Dmaven.repo.local=" + cache + "/maven -DfailIfNoTests=false " +
		"-Dsurefire.failIfNoSpecifiedTests=false -DtrimStackTrace=false " +
		"-Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.surefire=info "
	reports := words(operand(path.Join(module, "target/surefire-reports"))) + "/TEST-*.xml"
	return Recipe{
		Tool: "maven", Programs: []string{"mvn"}, Command: in(root, "mvn "+selecting(j.Name)), Timeout: jvmStart,
		Scripts: map[Step]string{
			Fetch: in(root, mvn+"-Dmaven.test.failure.ignore "+selecting(noSuchMethod)),
			Test:  gathering(reports, in(root, mvn+"--offline "+selecting(j.Name))),
		},
	}
}

// gradleInit makes every run a real one, lets a filter match nothing, and has each test say that it has begun.
const gradleInit = `allprojects { tasks.withType(Test).configureEach {
  outputs.upToDateWhen { false }; outputs.cacheIf { false }
  filter.failOnNoMatchingTests = false; reports.junitXml.required = true
  testLogging.quiet.events "started"
} }`

func gradleRecipe(j job, module, class string) Recipe {
	task := "test"
	if match := sourceSet.FindStringSubmatch(j.Path); match != nil {
		module, task = cmp.Or(match[1], "."), match[2]
	}
	root, ok := j.nearest(module, "settings.gradle", "settings.gradle.kts")
	if !ok {
		root = module
	}
	selecting := func(method string) string {
		args := []string{task, "--tests", strings.TrimSuffix(class+"."+method, ".")}
		if root != module {
			args = append([]string{"-p", operand(within(root, module))}, args...)
		}
		return words(args...)
	}
	// The Fetch step notes whether the wrapper could get its Gradle. If not, the installed one serves.
	const noWrapper, initFile = cache + "/gradle-installed", scratch + "/init.gradle"
	shown, program, choose := "gradle", "gradle", ""
	programs := []string{"gradle"}
	if j.has(path.Join(root, "gradlew")) {
		shown, programs = "./gradlew", []string{"java"}
		program = "$([ -e " + noWrapper + " ] && echo gradle || echo sh gradlew)"
		choose = lines("rm -f "+noWrapper, "("+in(root, "sh gradlew --version")+") || touch "+noWrapper)
	}
	before := lines("export GRADLE_USER_HOME="+cache+"/gradle", words("printf", "%s", gradleInit)+" >"+initFile)
	gradle := program + " --no-daemon --quiet --console=plain --init-script " + initFile + " "
	reports := words(operand(path.Join(module, "build/test-results", task))) + "/TEST-*.xml"
	return Recipe{
		Tool: "gradle", Programs: programs, Command: in(root, shown+" "+selecting(j.Name)), Timeout: jvmStart,
		Scripts: map[Step]string{
			Fetch: before + choose + in(root, gradle+selecting(noSuchMethod)),
			Test:  before + gathering(reports, in(root, gradle+"--offline "+selecting(j.Name))),
		},
	}
}

var (
	jvmDied  = regexp.MustCompile(`forked VM terminated|Test Executor \d+' finished with non-zero exit value`)
	jvmBegan = regexp.MustCompile(`(?m)^(\[INFO\] )?Running | STARTED$`)
)

// readJVM takes every case of the report. The tool ran only the test, and may report it under a display name.
func readJVM(_ proof.Test, raw Raw) []proof.Run {
	switch {
	case jvmDied.Match(raw.Output):
		return []proof.Run{died(raw)}
	case raw.TimedOut && !jvmBegan.Match(colour.ReplaceAll(raw.Output, nil)):
		return []proof.Run{notBegun()}
	}
	var cases []proof.Run
	for _, c := range junitCases(raw.Report) {
		run := c.run()
		if problem := c.problem(); problem != nil && timeoutWords.MatchString(firstLine(problem.Text)) {
			run.Failure = proof.Hang
		}
		cases = append(cases, run)
	}
	return cases
}
