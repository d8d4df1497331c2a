package llm

import "context"

type probeReply struct {
	Status string `json:"status" enum:"status"`
}

// Probe makes one small schema-bound call, past the cache, to show that the model can be used.
func Probe(ctx context.Context, m *Model) (Usage, error) {
	session := m.With(nil, m.Meter).Start(Budget{}, true)
	_, err := Ask(ctx, session, Question[probeReply]{
		Step:            "probe",
		System:          "You answer a connection test.",
		Prompt:          `Report the status "ok".`,
		Enums:           Enums{"status": {"ok"}},
		MaxOutputTokens: 1000,
	})
	return session.Usage(), err
}
