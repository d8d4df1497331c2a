package names

import "testing"

func TestExternalIDNamesItsPullRequest(t *testing.T) {
	for id, want := range map[string]int{
		ExternalID(7, "pending"): 7,
		ExternalID(120, ""):      120,
		"pr-7:1f2e":              7,
		"mq:1f2e":                0,
		"pr-0:pending":           0,
		"pr-7x":                  0,
		"pr-99999999999:pending": 0,
	} {
		got, ok := PullRequestOf(id)
		if got != want || ok != (want != 0) {
			t.Errorf("PullRequestOf(%q) = %d, %t, want %d", id, got, ok, want)
		}
	}
}

func TestSideSubjectIsRecognized(t *testing.T) {
	for message, want := range map[string]bool{
		SideSubject("Add", 7): true,
		SideSubject("Update", 7) + "\n\nSigned-off-by: a bot": true,
		SideSubject("Remove", 7):                              true,
		`Revert "` + SideSubject("Add", 7) + `"`:              false,
		"Update the test plan of pull request 7":              false,
	} {
		if got := HasSideSubject(message); got != want {
			t.Errorf("HasSideSubject(%q) = %t, want %t", message, got, want)
		}
	}
}
