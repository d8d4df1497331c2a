package suggest

import "testing"

func TestNearest(t *testing.T) {
	choices := []string{"gate", "ignore", "critical_dependencies"}
	for _, tt := range []struct {
		word, want string
		typo       bool
	}{
		{"gaet", "gate", true},
		{"IGNORE", "ignore", true},
		{"ignored_paths", "ignore", true},
		{"dependencies", "critical_dependencies", true},
		{"zzzzzze", "gate", false},
	} {
		if got, typo := Nearest(tt.word, choices); got != tt.want || typo != tt.typo {
			t.Errorf("Nearest(%q) = %q, %v; want %q, %v", tt.word, got, typo, tt.want, tt.typo)
		}
	}
}
