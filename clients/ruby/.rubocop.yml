AllCops:
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 3.1

Layout/LineLength:
  Max: 100

Metrics:
  Exclude: [test/**/*]

Gemspec/RequireMFA:
  Enabled: false
