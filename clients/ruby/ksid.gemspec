# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = 'ksid'
  spec.version = '1.2.0'
  spec.summary = "ksid's ulid type for Active Record"
  spec.authors = ['The ksid authors']
  spec.license = 'PostgreSQL'
  spec.files = Dir['{lib,sig}/**/*.{rb,rbs}', 'README.md', 'LICENSE', base: __dir__]
  spec.required_ruby_version = '>= 3.1'
  spec.add_dependency 'activerecord', '>= 7.2'
end
