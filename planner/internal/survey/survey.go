// Package survey forwards to inventory until its importers have moved.
package survey

import "github.com/testplan/testplan/planner/internal/inventory"

type (
	Survey      = inventory.Inventory
	Automation  = inventory.Automation
	Faults      = inventory.Faults
	Function    = inventory.Function
	Member      = inventory.Member
	Oracle      = inventory.Oracle
	Request     = inventory.Request
	Subsystem   = inventory.Subsystem
	Surface     = inventory.Surface
	SurfaceKind = inventory.SurfaceKind
	Test        = inventory.Test
)

const (
	BadMessages        = inventory.BadMessages
	Cancellation       = inventory.Cancellation
	ClockChange        = inventory.ClockChange
	Compaction         = inventory.Compaction
	Concurrency        = inventory.Concurrency
	Corruption         = inventory.Corruption
	Crash              = inventory.Crash
	Failpoint          = inventory.Failpoint
	Fuzz               = inventory.Fuzz
	History            = inventory.History
	HostileInput       = inventory.HostileInput
	IOError            = inventory.IOError
	LeaderChange       = inventory.LeaderChange
	MemberChange       = inventory.MemberChange
	MixedVersions      = inventory.MixedVersions
	NoError            = inventory.NoError
	Partition          = inventory.Partition
	Restart            = inventory.Restart
	Simulation         = inventory.Simulation
	SurfaceAPI         = inventory.SurfaceAPI
	SurfaceDisk        = inventory.SurfaceDisk
	SurfaceJob         = inventory.SurfaceJob
	SurfaceRPC         = inventory.SurfaceRPC
	SurfaceReplication = inventory.SurfaceReplication
	SurfaceRoute       = inventory.SurfaceRoute
	SurfaceSettings    = inventory.SurfaceSettings
	SurfaceWire        = inventory.SurfaceWire
	Values             = inventory.Values
)

var (
	Read      = inventory.Read
	Reaching  = inventory.Reaching
	ErrNoCode = inventory.ErrNoCode
)
