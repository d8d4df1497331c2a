package tool

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

func TestClassIsNamedWithAllThatEncloseIt(t *testing.T) {
	const text = `// The class Deep is last.
public class ATest {
  static class Other {}
  @Nested @DisplayName("class X") class Inner {
    @Nested
    class Deep {}
  }
}
class Beside {}`
	for class, want := range map[string]string{"Deep": "ATest$Inner$Deep", "Other": "ATest$Other", "Beside": "Beside"} {
		if got := binaryName(text, class); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMavenSelectsEachCaseOfAParameterizedClass(t *testing.T) {
	j := job{
		Test:    proof.Test{Path: "ATest.java", Name: "a"},
		overlay: map[string]string{"ATest.java": "@RunWith(Parameterized.class) public class ATest {}"},
	}
	if got := mavenRecipe(j, ".", "ATest").Command; !strings.Contains(got, "ATest#a+a[*]") {
		t.Errorf("got %s", got)
	}
}
