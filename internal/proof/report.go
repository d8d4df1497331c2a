package proof

// Report is what came of one test. Its JSON form is a promise to scripts.
type Report struct {
	Scenario string  `json:"scenario"`
	Path     string  `json:"path"`
	Test     string  `json:"test"`
	Outcome  Outcome `json:"outcome"`
	Message  string  `json:"message"`
	Command  string  `json:"command"`
	// Rounds is how often a model wrote the test.
	Rounds int `json:"rounds"`
}
