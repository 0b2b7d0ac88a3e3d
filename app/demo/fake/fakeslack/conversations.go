package fakeslack

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
)

// maxPage is below what clients ask for, since Slack may return fewer messages than the limit.
const maxPage = 100

func (s *Server) wire(m Message, withMetadata bool) payload {
	wire := payload{
		"type": "message", "ts": m.TS, "thread_ts": m.ThreadTS, "user": m.User, "team": cmp.Or(s.users[m.User].TeamID, TeamID), "bot_id": m.BotID, "text": m.Text,
	}
	if wire["subtype"] = m.subtype(); len(m.Files) > 0 || m.Broadcast {
		delete(wire, "team")
	}
	if len(m.Files) > 0 {
		var files []payload
		for _, f := range m.Files {
			files = append(files, s.wireFile(f))
		}
		wire["files"] = files
	}
	if m.Blocks != nil {
		wire["blocks"] = m.Blocks
	}
	if !withMetadata {
		m.Metadata.EventPayload = nil
	}
	if m.Metadata.EventType != "" {
		wire["metadata"] = m.Metadata
	}
	return wire.trimmed()
}

func (s *Server) openDM(args url.Values) (payload, error) {
	channel, err := s.dm(args.Get("users"))
	if err != nil {
		return nil, err
	}
	return payload{"channel": payload{"id": channel.ID}}, nil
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
	channel.Shared = s.foreign(user)
	s.channels[channel.ID] = channel
	return channel, nil
}

// DM is the channel of a person's direct messages with the app, or "" if there is no such person.
func (s *Server) DM(user string) string {
	var channel Channel
	s.locked(func() { channel, _ = s.dm(user) })
	return channel.ID
}

func (s *Server) info(args url.Values) (payload, error) {
	channel, known := s.channels[args.Get("channel")]
	if !known || channel.hidden() {
		return nil, refuse("channel_not_found")
	}
	if err := s.needScope(channel.scope("read")); err != nil {
		return nil, err
	}
	return payload{"channel": payload{
		"id": channel.ID, "is_im": channel.dmUser != "", "is_mpim": channel.Group, "is_private": channel.Private || channel.Group, "is_member": !channel.BotAbsent, "is_archived": channel.Archived,
		"is_shared": channel.Shared || channel.OrgShared, "is_org_shared": channel.OrgShared, "is_ext_shared": channel.Shared, "is_pending_ext_shared": channel.Invited,
	}}, nil
}

// joined finds a channel that the bot is in. A private one is invisible from outside.
func (s *Server) joined(id string) (Channel, error) {
	channel, known := s.channels[id]
	switch {
	case !known || channel.hidden():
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

func (s *Server) history(args url.Values) (payload, error) {
	messages, err := s.readable(args.Get("channel"))
	if err != nil {
		return nil, err
	}
	slices.Reverse(messages)
	return s.page(slices.DeleteFunc(messages, func(m Message) bool { return m.ThreadTS != "" && !m.Broadcast }), args)
}

func (s *Server) replies(args url.Values) (payload, error) {
	messages, err := s.readable(args.Get("channel"))
	if err != nil {
		return nil, err
	}
	ts := args.Get("ts")
	parent := s.find(args.Get("channel"), ts)
	if parent == nil {
		return nil, refuse("thread_not_found")
	}
	// The thread's first message leads every page.
	return s.page(slices.DeleteFunc(messages, func(m Message) bool { return m.ThreadTS != ts }), args, *parent)
}

func (s *Server) page(messages []Message, args url.Values, leading ...Message) (payload, error) {
	if args.Has("oldest") {
		oldest, err := strconv.ParseFloat(args.Get("oldest"), 64)
		if err != nil {
			return nil, refuse("invalid_ts_oldest")
		}
		messages = slices.DeleteFunc(messages, func(m Message) bool {
			at, _ := strconv.ParseFloat(m.TS, 64)
			return at <= oldest
		})
	}
	if cursor := args.Get("cursor"); cursor != "" {
		next := slices.IndexFunc(messages, func(m Message) bool { return "next:"+m.TS == cursor })
		if next < 0 {
			return nil, refuse("invalid_cursor")
		}
		messages = messages[next:]
	}
	limit, _ := strconv.Atoi(args.Get("limit"))
	if limit <= 0 || limit > maxPage {
		limit = maxPage
	}
	result, listed := payload{"has_more": len(messages) > limit}, []payload{}
	if len(messages) > limit {
		result["response_metadata"], messages = payload{"next_cursor": "next:" + messages[limit].TS}, messages[:limit]
	}
	withMetadata, _ := strconv.ParseBool(args.Get("include_all_metadata"))
	for _, m := range append(leading, messages...) {
		listed = append(listed, s.wire(m, withMetadata))
	}
	return result.with(payload{"messages": listed}), nil
}
