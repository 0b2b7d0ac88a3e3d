package config

import "time"

// The values of an Agent's visibility.
const (
	VisibleToSpace = "space"
	Personal       = "personal"
)

// Agent is a saved configuration for Runs.
type Agent struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Avatar      string `yaml:"avatar"`
	Owner       string `yaml:"owner"`
	Visibility  string `yaml:"visibility"`
	Archived    bool   `yaml:"archived"`
	Space       string `yaml:"space"`
	Runtime     string `yaml:"runtime"`
	Assignee    string `yaml:"assignee"`

	// Repositories narrows the Space's list. ReadRepositories are read beside the worktree.
	Repositories     []string `yaml:"repositories"`
	ReadRepositories []string `yaml:"read_repositories"`
	Subdirectory     string   `yaml:"subdirectory"`

	Instructions   Text     `yaml:"instructions"`
	Prompt         Text     `yaml:"prompt"`
	Inputs         []Input  `yaml:"inputs"`
	Allow          Allow    `yaml:"allow"`
	VariableGroups []string `yaml:"variable_groups"`
	Skills         []string `yaml:"skills"`
	MCPInventories []string `yaml:"mcp_inventories"`

	Args    []string      `yaml:"args"`
	Timeout time.Duration `yaml:"timeout"`
	// MaxParallel is 0 for half of each Computer's slots.
	MaxParallel int    `yaml:"max_parallel"`
	Limits      Limits `yaml:"limits"`

	Access  string `yaml:"access"`
	Publish string `yaml:"publish"`
	// SecretsWhenTainted gives the secret variables also to Runs that read an outsider's text.
	SecretsWhenTainted bool    `yaml:"secrets_when_tainted"`
	Network            Network `yaml:"network"`
}

// Text is written inline or as {file: PATH}.
type Text string

// Allow says what a launch may change.
type Allow struct {
	Prompt bool `yaml:"prompt"`
	Args   bool `yaml:"args"`
}

// Limits cap an Agent's spending. A day is a UTC day. A zero cap per Run means none.
type Limits struct {
	RunTokens   int64   `yaml:"run_tokens"`
	RunCost     float64 `yaml:"run_cost"`
	DailyTokens int64   `yaml:"daily_tokens"`
	DailyCost   float64 `yaml:"daily_cost"`
}

// The types of an Input, and the kinds of variable that it can be.
const (
	InputText   = "text"
	InputNumber = "number"
	InputChoice = "choice"
	InputSecret = "secret"
	AsExtra     = "extra"
	AsEnv       = "env"
)

// Input is a question that is answered at launch.
type Input struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Type        string   `yaml:"type"`
	Choices     []string `yaml:"choices"`
	Required    bool     `yaml:"required"`
	Default     string   `yaml:"default"`
	As          string   `yaml:"as"`
}

// The values of an MCP server's transport.
const (
	TransportHTTP = "http"
	TransportSSE  = "sse"
)

// MCPServer is one entry of an inventory.
type MCPServer struct {
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	Transport string `yaml:"transport"`
	Token     Secret `yaml:"token"`
	Enabled   bool   `yaml:"enabled"`
}
