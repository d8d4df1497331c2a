package llm

import (
	"reflect"
	"testing"
)

func FuzzExtractReturnsOnlyValidReplies(f *testing.F) {
	shape, err := schemaOf(reflect.TypeFor[probeReply](), Enums{"status": {"ok"}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add("so {x} ```{\"status\":\"ok\",}```")
	f.Add(`{"status":"\`)
	f.Fuzz(func(t *testing.T, reply string) {
		if object, err := shape.extract(reply); err == nil && shape.validate(object) != nil {
			t.Errorf("extract(%q) = %s", reply, object)
		}
	})
}
