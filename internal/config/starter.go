package config

import _ "embed" // for the starter file and the schema

// Starter is a commented config that sets nothing but the gate.
//
//go:embed starter.yml
var Starter string

// Schema is the config's JSON Schema, for editors.
//
//go:embed schema.json
var Schema string
