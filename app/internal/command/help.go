package command

// HelpText lists the commands. It follows the name of the person who asked.
const HelpText = "Start a line of a comment with one of these.\n\n" +
	"| Command | What it does | Who may |\n|---|---|---|\n" +
	"| `/testplan` | Drafts the plan again, keeping edits | Author, write access |\n" +
	"| `/testplan note <text>` | Guides the drafter or answers an open question; it is remembered | " +
	"Author, write access |\n" +
	"| `/testplan check` | Runs the check again, with no new draft | Author, write access |\n" +
	"| `/testplan approve` | Approves the plan as last checked | Write access, not the author |\n" +
	"| `/testplan waive [S2] <reason>` | Waives the gate, or one scenario's test | Write access |\n" +
	"| `/testplan dismiss W1 <reason>` | Closes a warning, until the code that it cites changes | Write access |\n" +
	"| `/testplan prove [W1]` | Has a test written and run in Actions, for the open warnings or for one id | " +
	"Write access |\n" +
	"| `/testplan commit [W1]` | Commits the tests that reproduced a warning, or one test | Write access |\n" +
	"| `/testplan scaffold` | Commits the scenarios' test skeletons | Write access |\n" +
	"| `/testplan help` | Shows this | Anyone |"
