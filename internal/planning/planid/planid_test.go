package planid

import (
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	for text, want := range map[string]string{
		"C1, C2 and C4":               "C1 C2 C4",
		"C1–C3":                       "C1 C2 C3",
		"C1 - C3, C2":                 "C1 C2 C3",
		"H1 to H3; H7-8":              "H1 H2 H3 H7 H8",
		"c1..c2 through nothing":      "C1 C2",
		"`C01`/**C2**":                "C1 C2",
		"S1/API, S1/S2 and S2/web-v2": "S1/api S1 S2 S2/web-v2",
		"H3a":                         "H3a",
		"C3-C1":                       "C3 C1",
		"C1-H3":                       "C1 H3",
		"C1 - 3 nodes":                "C1",
		"C1-C9000":                    "C1 C9000",
		"EC2 ABC1 C1x2 s1_test T1":    "",
	} {
		if got := strings.Join(List(text, "CHMS"), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFindLeavesOtherNamesAlone(t *testing.T) {
	const text = "Amazon S3, an S3 bucket, s1, C99, C10K and the C11 standard, but S3 and H1–H2."
	var got []string
	for _, mention := range Find(text) {
		got = append(got, text[mention.Start:mention.End]+"="+strings.Join(mention.IDs, "+"))
	}
	if got := strings.Join(got, " "); got != "S3=S3 H1–H2=H1+H2" {
		t.Errorf("got %q", got)
	}
}
