package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"pilotfish/app/task"
)

var (
	githubLogin = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	slackMember = regexp.MustCompile(`^[UW][A-Z0-9]+$`)
	agentName   = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,37}[a-z0-9])?$`)
)

func (l *loader) checkPeople(people []Person) {
	logins, members := map[string]string{}, map[string]string{}
	for i := range people {
		person, key := &people[i], itemKey("people", i)
		person.GitHub = l.login(key+".github", person.GitHub)
		l.unique(key+".github", person.GitHub, logins, "list each person once")
		if !slackMember.MatchString(person.Slack) {
			l.fail(key+".slack", "not a Slack member ID", `choose "Copy member ID" in the person's profile; it looks like U0123456789`)
		}
		l.unique(key+".slack", person.Slack, members, "link each Slack member to one login")
	}
}

func (l *loader) checkSpaces(c *Config) {
	if len(c.Spaces) == 0 {
		l.fail("spaces", "missing", "add a Space, such as {name: acme, repositories: [acme/*]}")
	}
	names := map[string]string{}
	for i := range c.Spaces {
		space, key := &c.Spaces[i], itemKey("spaces", i)
		if space.Name == "" {
			l.fail(key+".name", "missing", "give the Space a name")
		}
		l.unique(key+".name", strings.ToLower(space.Name), names, "give each Space its own name")
		if len(space.Repositories) == 0 {
			l.fail(key+".repositories", "missing", "list repositories, such as [acme/api, acme/web-*]")
		}
		for j, pattern := range space.ProtectedPaths {
			if err := task.CheckPathPattern(pattern); err != nil {
				l.fail(itemKey(key+".protected_paths", j), err.Error(), "write it like deploy/, *.tf or /Makefile")
			}
		}
		for j, pattern := range space.Repositories {
			space.Repositories[j] = strings.ToLower(pattern)
			l.checkPattern(itemKey(key+".repositories", j), space.Repositories[j], c.Spaces[:i])
		}
	}
}

func (l *loader) checkPattern(key, pattern string, earlier []Space) {
	if !repositoryPattern.MatchString(pattern) || strings.HasSuffix(pattern, ".git") {
		l.fail(key, fmt.Sprintf("%q is not a repository", pattern), "write owner/name, where * stands for any characters")
	}
	for _, space := range earlier {
		for _, other := range space.Repositories {
			if tie(pattern, other) {
				l.fail(key, fmt.Sprintf("%q ties with %q of the Space %q", pattern, other, space.Name),
					"a repository belongs to one Space, so make one of the two more specific")
			}
		}
	}
}

func (l *loader) checkAgents(c *Config) {
	var spaces []string
	for _, space := range c.Spaces {
		spaces = append(spaces, space.Name)
	}
	groups := slices.Sorted(maps.Keys(c.VariableGroups))
	names, assignees := map[string]string{}, map[string]string{}
	for i := range c.Agents {
		agent, key := &c.Agents[i], itemKey("agents", i)
		agent.Name = strings.ToLower(agent.Name)
		if !agentName.MatchString(agent.Name) {
			l.fail(key+".name", "missing, or not a name that can be mentioned", "use up to 39 letters, digits and inner hyphens")
		}
		l.unique(key+".name", agent.Name, names, "give each Agent its own name")
		if !l.failed["spaces"] {
			l.choose(key+".space", "Space", &agent.Space, spaces)
		}
		l.choose(key+".runtime", "Runtime", &agent.Runtime, runtimeNames)
		if agent.Assignee != "" {
			agent.Assignee = l.login(key+".assignee", agent.Assignee)
			l.unique(key+".assignee", agent.Space+"/"+agent.Assignee, assignees, "give each Agent of a Space its own assignee")
		}
		for j := range agent.VariableGroups {
			if !l.failed["variable_groups"] {
				l.choose(itemKey(key+".variable_groups", j), "variable group", &agent.VariableGroups[j], groups)
			}
		}
		agent.Access, agent.Publish = cmp.Or(agent.Access, AccessWrite), cmp.Or(agent.Publish, PublishAuto)
		l.choose(key+".access", "access", &agent.Access, []string{AccessWrite, AccessRead})
		l.choose(key+".publish", "way to publish", &agent.Publish, []string{PublishAuto, PublishHold})
		l.checkNetwork(key+".network", &agent.Network)
		agent.Timeout = cmp.Or(agent.Timeout, 30*time.Minute)
	}
}

func (l *loader) checkDefaultAgents(c *Config) {
	for i := range c.Spaces {
		space := &c.Spaces[i]
		if space.DefaultAgent == "" || l.failed["agents"] {
			continue
		}
		var names []string
		for _, agent := range c.AgentsIn(space.Name) {
			names = append(names, agent.Name)
		}
		l.choose(itemKey("spaces", i)+".default_agent", "Agent in this Space named", &space.DefaultAgent, names)
	}
}

func (l *loader) login(key, text string) string {
	login := strings.ToLower(strings.TrimPrefix(text, "@"))
	if !githubLogin.MatchString(login) {
		l.fail(key, "not a GitHub login", "write a user's login, such as octocat")
	}
	return login
}

// unique refuses a value that seen, which maps values to their keys, already has.
func (l *loader) unique(key, value string, seen map[string]string, fix string) {
	if first, ok := seen[value]; ok {
		l.fail(key, fmt.Sprintf("already used on line %d", l.lines[first]), fix)
		return
	}
	seen[value] = key
}
