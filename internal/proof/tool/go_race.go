package tool

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// raceAccess captures the kind of an access in the detector's report, and its stack.
	raceAccess = regexp.MustCompile(`(?m)^(\w[\w ]*) at 0x\w+ by .*:\n((?: +.*\n)*)`)
	// raceFrame captures the first element of a function's import path, and the frame's place.
	raceFrame = regexp.MustCompile(`(?m)^  ([^\s/]+/|[^\s.]+\.).*\n +(.+\.go:\d+)`)
	// raceNotice is how the testing package fails a test that raced.
	raceNotice = regexp.MustCompile(`(?m)^testing\.go:\d+: race detected .*\n`)
	goFetched  = regexp.MustCompile(`@v\d|/vendor/`)
)

// raceMessage says where the repository's code makes the two accesses, and then what the test logged.
func raceMessage(race, logged string) string {
	var accesses []string
	for _, access := range raceAccess.FindAllStringSubmatch(race, 2) {
		accesses = append(accesses, strings.ToLower(access[1])+" at "+racePlace(access[2]))
	}
	if len(accesses) == 0 {
		return "data race\n" + logged
	}
	return "data race: " + strings.Join(accesses, ", and ") + "\n" + raceNotice.ReplaceAllString(logged, "")
}

// racePlace is a stack's innermost frame in the repository or, failing that, its innermost.
func racePlace(stack string) string {
	frames := raceFrame.FindAllStringSubmatch(stack, -1)
	if len(frames) == 0 {
		return "an unknown place" // The detector keeps only so much history.
	}
	isOwn := func(frame []string) bool { return !goFetched.MatchString(frame[2]) && !isStandard(frame[1], frame[2]) }
	return frames[max(0, slices.IndexFunc(frames, isOwn))][2]
}

// isStandard tells a frame of the standard library without knowing where Go is installed: its import path has no
// domain, and it lies under src in its own folder or in the runtime's.
func isStandard(firstElement, place string) bool {
	top := strings.TrimRight(firstElement, "./")
	isUnder := func(folder string) bool { return strings.Contains(place, "/src/"+folder+"/") }
	return !strings.Contains(top, ".") && slices.ContainsFunc([]string{top, "runtime", "internal/runtime"}, isUnder)
}
