package slack

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

// The Actions of the app's Command and Shortcut, and the paths at which Slack reaches the server.
const (
	CommandName = "/pilotfish"
	MakeTask    = "make_task"

	InteractionsPath = "/webhooks/slack/interactions"
	EventsPath       = "/webhooks/slack/events"
	CommandsPath     = "/webhooks/slack/commands"
)

// Scopes are the bot scopes that the Client's calls, the Events, the command and the shortcut need.
var Scopes = []string{
	"app_mentions:read", "channels:history", "channels:read", "chat:write", "commands",
	"groups:history", "groups:read", "im:history", "im:read", "im:write",
}

// Events are the subscriptions that ParseEvent reads.
var Events = []string{"app_home_opened", "app_mention", "message.im"}

type manifest struct {
	Display struct {
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
	} `yaml:"display_information"`
	Features struct {
		Bot struct {
			Name string `yaml:"display_name"`
		} `yaml:"bot_user"`
		Home struct {
			Home     bool `yaml:"home_tab_enabled"`
			Messages bool `yaml:"messages_tab_enabled"`
			ReadOnly bool `yaml:"messages_tab_read_only_enabled"`
		} `yaml:"app_home"`
		Commands  []manifestCommand  `yaml:"slash_commands"`
		Shortcuts []manifestShortcut `yaml:"shortcuts"`
	} `yaml:"features"`
	OAuth struct {
		Scopes struct {
			Bot []string `yaml:"bot"`
		} `yaml:"scopes"`
	} `yaml:"oauth_config"`
	Settings struct {
		Events struct {
			URL string   `yaml:"request_url,omitempty"`
			Bot []string `yaml:"bot_events"`
		} `yaml:"event_subscriptions"`
		Interactivity struct {
			Enabled bool   `yaml:"is_enabled"`
			URL     string `yaml:"request_url,omitempty"`
		} `yaml:"interactivity"`
		Socket   bool `yaml:"socket_mode_enabled"`
		Rotation bool `yaml:"token_rotation_enabled"`
	} `yaml:"settings"`
}

type manifestCommand struct {
	Command     string `yaml:"command"`
	URL         string `yaml:"url,omitempty"`
	Description string `yaml:"description"`
	Hint        string `yaml:"usage_hint"`
	Escape      bool   `yaml:"should_escape"`
}

type manifestShortcut struct {
	Name        string `yaml:"name"`
	Type        string `yaml:"type"`
	CallbackID  string `yaml:"callback_id"`
	Description string `yaml:"description"`
}

var notInBotNames = regexp.MustCompile(`[^a-z0-9._-]+`)

// Manifest is the YAML from which Slack creates the app. With socket it has no URLs, and ignores publicURL.
func Manifest(name, publicURL string, socket bool) []byte {
	address := func(path string) string {
		if socket {
			return ""
		}
		return strings.TrimRight(publicURL, "/") + path
	}
	var m manifest
	m.Display.Name, m.Display.Description = name, "Start, steer and review the work of your coding agents"
	m.Features.Bot.Name = cmp.Or(strings.Trim(notInBotNames.ReplaceAllString(strings.ToLower(name), "-"), "-"), "pilotfish")
	m.Features.Home.Home, m.Features.Home.Messages = true, true
	m.Features.Commands = []manifestCommand{{
		Command: CommandName, URL: address(CommandsPath), Escape: true,
		Description: "See your Inbox, start a Task or link your GitHub account", Hint: "inbox, run or link",
	}}
	m.Features.Shortcuts = []manifestShortcut{{
		Name: "Make a Task", Type: "message", CallbackID: MakeTask, Description: "Give this thread to an Agent",
	}}
	m.OAuth.Scopes.Bot = Scopes
	m.Settings.Events.URL, m.Settings.Events.Bot = address(EventsPath), Events
	m.Settings.Interactivity.Enabled, m.Settings.Interactivity.URL = true, address(InteractionsPath)
	m.Settings.Socket = socket
	// Text, flags and lists of them always have a YAML form.
	text, _ := yaml.MarshalWithOptions(m, yaml.IndentSequence(true))
	return text
}
