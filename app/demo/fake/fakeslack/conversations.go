package fakeslack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
)

// maxPage is below what clients ask for, since Slack may return fewer messages than the limit.
const maxPage = 100

type wireMessage struct {
	Type     string          `json:"type"`
	TS       string          `json:"ts"`
	ThreadTS string          `json:"thread_ts,omitempty"`
	User     string          `json:"user"`
	Team     string          `json:"team,omitempty"`
	BotID    string          `json:"bot_id,omitempty"`
	Text     string          `json:"text"`
	Blocks   json.RawMessage `json:"blocks,omitempty"`
	Metadata *Metadata       `json:"metadata,omitempty"`
}

func (s *Server) wire(m Message, withMetadata bool) wireMessage {
	wire := wireMessage{Type: "message", TS: m.TS, ThreadTS: m.ThreadTS, User: m.User, BotID: m.BotID, Text: m.Text, Blocks: m.Blocks}
	wire.Team = cmp.Or(s.users[m.User].TeamID, TeamID)
	if m.Metadata.EventType != "" {
		wire.Metadata = &Metadata{EventType: m.Metadata.EventType}
		if withMetadata {
			wire.Metadata.EventPayload = m.Metadata.EventPayload
		}
	}
	return wire
}

func (s *Server) openDM(args url.Values) (reply, error) {
	channel, err := s.dm(args.Get("users"))
	if err != nil {
		return reply{}, err
	}
	return reply{Channel: reference{channel.ID}}, nil
}

func (s *Server) dm(id string) (Channel, error) {
	user, known := s.users[id]
	switch {
	case id == "":
		return Channel{}, refuse("users_list_not_supplied")
	case id == BotUserID:
		return Channel{}, refuse("cannot_dm_bot")
	case !known:
		return Channel{}, refuse("user_not_found")
	case user.Deactivated:
		return Channel{}, refuse("user_disabled")
	}
	channel := Channel{ID: "D" + id[1:], Members: []string{id}, dmUser: id}
	channel.Shared = user.TeamID != TeamID
	s.channels[channel.ID] = channel
	return channel, nil
}

// DM is the channel of a person's direct messages with the app, or "" if there is no such person.
func (s *Server) DM(user string) string {
	var channel Channel
	s.locked(func() { channel, _ = s.dm(user) })
	return channel.ID
}

func (s *Server) info(args url.Values) (reply, error) {
	channel, known := s.channels[args.Get("channel")]
	if !known || channel.Private && channel.BotAbsent {
		return reply{}, refuse("channel_not_found")
	}
	if err := s.needScope(channel.scope("read")); err != nil {
		return reply{}, err
	}
	return reply{Channel: struct {
		ID      string `json:"id"`
		Direct  bool   `json:"is_im"`
		Private bool   `json:"is_private"`
		Shared  bool   `json:"is_ext_shared"`
		Invited bool   `json:"is_pending_ext_shared"`
		Member  bool   `json:"is_member"`
		Closed  bool   `json:"is_archived"`
	}{channel.ID, channel.dmUser != "", channel.Private, channel.Shared, channel.Invited, !channel.BotAbsent, channel.Archived}}, nil
}

// joined finds a channel that the bot is in. A private one is invisible from outside.
func (s *Server) joined(id string) (Channel, error) {
	channel, known := s.channels[id]
	switch {
	case !known || channel.Private && channel.BotAbsent:
		return Channel{}, refuse("channel_not_found")
	case channel.BotAbsent:
		return Channel{}, refuse("not_in_channel")
	}
	return channel, nil
}

// readable lists a channel's messages, oldest first.
func (s *Server) readable(id string) ([]Message, error) {
	channel, err := s.joined(id)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(s.messages), func(m Message) bool { return m.Channel != id }), s.needScope(channel.scope("history"))
}

func (s *Server) history(args url.Values) (reply, error) {
	messages, err := s.readable(args.Get("channel"))
	if err != nil {
		return reply{}, err
	}
	slices.Reverse(messages)
	return s.page(slices.DeleteFunc(messages, func(m Message) bool { return m.ThreadTS != "" && !m.Broadcast }), args)
}

func (s *Server) replies(args url.Values) (reply, error) {
	messages, err := s.readable(args.Get("channel"))
	if err != nil {
		return reply{}, err
	}
	ts := args.Get("ts")
	parent := s.find(args.Get("channel"), ts)
	if parent == nil {
		return reply{}, refuse("thread_not_found")
	}
	result, err := s.page(slices.DeleteFunc(messages, func(m Message) bool { return m.ThreadTS != ts }), args)
	// The thread's first message leads every page.
	result.Messages = slices.Insert(result.Messages, 0, s.wire(*parent, wantsMetadata(args)))
	return result, err
}

func wantsMetadata(args url.Values) bool {
	wanted, _ := strconv.ParseBool(args.Get("include_all_metadata"))
	return wanted
}

func (s *Server) page(messages []Message, args url.Values) (reply, error) {
	if args.Has("oldest") {
		oldest, err := strconv.ParseFloat(args.Get("oldest"), 64)
		if err != nil {
			return reply{}, refuse("invalid_ts_oldest")
		}
		messages = slices.DeleteFunc(messages, func(m Message) bool {
			at, _ := strconv.ParseFloat(m.TS, 64)
			return at <= oldest
		})
	}
	if cursor := args.Get("cursor"); cursor != "" {
		next := slices.IndexFunc(messages, func(m Message) bool { return "next:"+m.TS == cursor })
		if next < 0 {
			return reply{}, refuse("invalid_cursor")
		}
		messages = messages[next:]
	}
	limit, _ := strconv.Atoi(args.Get("limit"))
	if limit <= 0 || limit > maxPage {
		limit = maxPage
	}
	result := reply{Messages: []wireMessage{}}
	if len(messages) > limit {
		result.HasMore, result.Metadata.NextCursor = true, "next:"+messages[limit].TS
		messages = messages[:limit]
	}
	for _, m := range messages {
		result.Messages = append(result.Messages, s.wire(m, wantsMetadata(args)))
	}
	return result, nil
}
