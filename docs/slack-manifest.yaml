# Replace pilotfish.example.com with the address at which Slack reaches your server.
display_information:
  name: Pilotfish
  description: Review the work of your coding agents
features:
  bot_user:
    display_name: pilotfish
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: true
oauth_config:
  scopes:
    bot:
      - channels:history
      - chat:write
      - groups:history
      - im:history
      - im:write
settings:
  interactivity:
    is_enabled: true
    request_url: https://pilotfish.example.com/webhooks/slack/interactions
  socket_mode_enabled: false
  token_rotation_enabled: false
