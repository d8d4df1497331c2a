package plan

// SectionID is a section's number in the method's layout, whatever number a plan gives it.
type SectionID string

// The sections of a plan, in order.
const (
	SectionHeader        SectionID = "header"
	SectionStartHere     SectionID = "start"
	SectionArchitecture  SectionID = "0"
	SectionScope         SectionID = "1"
	SectionClaims        SectionID = "1b"
	SectionMissingClaims SectionID = "1c"
	SectionSUTModel      SectionID = "2"
	SectionInventory     SectionID = "3"
	SectionHypotheses    SectionID = "4"
	SectionCoverage      SectionID = "5"
	SectionTechniques    SectionID = "6"
	SectionEnvironment   SectionID = "6b"
	SectionScenarios     SectionID = "7"
	SectionAdequacy      SectionID = "7b"
	SectionResidual      SectionID = "7c"
	SectionConfidence    SectionID = "7d"
	SectionNotCovered    SectionID = "8"
	SectionOpenQuestions SectionID = "9"
)

// layout has each section's title and the phrases, in normal form, that open its heading.
// A phrase comes before any shorter one that it starts with.
var layout = []struct {
	id      SectionID
	title   string
	phrases []string
}{
	{SectionStartHere, "Start here", []string{"start here"}},
	{SectionArchitecture, "Architectural summary", []string{"architectur", "system architecture"}},
	{SectionScope, "Scope", []string{"scope", "change scope", "blast radius"}},
	{SectionClaims, "Claims under test", []string{"claims", "guarantees"}},
	{SectionMissingClaims, "Missing claims discovered", []string{"missing claim"}},
	{SectionSUTModel, "SUT model", []string{"sut model", "system model", "system under test"}},
	{SectionInventory, "Existing test inventory", []string{"existing test", "test inventory", "inventory"}},
	{SectionHypotheses, "Failure-mode hypotheses", []string{"failure mode", "hypotheses", "failure hypotheses"}},
	{SectionCoverage, "Coverage matrix", []string{"coverage matrix", "gap analysis"}},
	{SectionTechniques, "Technique selection", []string{"technique", "selected techniques"}},
	{SectionEnvironment, "Environment requirements", []string{"environment"}},
	{SectionScenarios, "Scenarios", []string{"scenarios", "test scenarios"}},
	{SectionAdequacy, "Coverage adequacy argument", []string{"coverage adequacy", "adequacy"}},
	{SectionResidual, "Residual uncertainty", []string{"residual"}},
	{SectionConfidence, "Confidence statement", []string{"confidence"}},
	{SectionNotCovered, "What this plan does NOT cover", []string{
		"what this plan does not", "what this plan doesn t", "what is not covered", "not covered", "out of scope",
		"non goals",
	}},
	{SectionOpenQuestions, "Open questions / followups", []string{"open question", "followups", "follow ups"}},
}

// Heading is the section's heading as Render writes it, such as "7c. Residual uncertainty".
func (id SectionID) Heading() string {
	for _, entry := range layout {
		switch {
		case entry.id != id:
		case id == SectionStartHere:
			return entry.title
		default:
			return string(id) + ". " + entry.title
		}
	}
	return ""
}

// Sections lists the sections that a plan of this mode must have.
func (m Mode) Sections() []SectionID {
	var ids []SectionID
	for _, entry := range layout {
		projectOnly := entry.id == SectionInventory || entry.id == SectionCoverage
		if entry.id != SectionStartHere && (m == ProjectWide || !projectOnly) {
			ids = append(ids, entry.id)
		}
	}
	return ids
}
