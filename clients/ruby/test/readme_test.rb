# frozen_string_literal: true

# The examples of the installed gem's README, as an application with a database of its own.
module Readme
  TEXT = File.read("#{Gem.loaded_specs.fetch('ksid').full_gem_path}/README.md", encoding: 'UTF-8')
  TEXT.scan(/^```ruby\n(.*?)^```/m).flatten => [_gemfile, first_table, public_ids, conversion]
  EXAMPLES = { first_table:, public_ids:, conversion: }.freeze

  # Holds the connection.
  class ApplicationRecord < ActiveRecord::Base
    self.abstract_class = true
    system('createdb', "#{DATABASE}_readme", exception: true)
    establish_connection(adapter: 'postgresql', database: "#{DATABASE}_readme")
  end

  # The examples mix the lines of a migration with those of a controller, so this is both.
  class Script < ActiveRecord::Migration[7.2]
    class Post < ApplicationRecord
    end

    def connection = ApplicationRecord.lease_connection

    def post = @post ||= Post.create!

    def params = { id: post.to_param }

    def example(name) = binding.eval(EXAMPLES.fetch(name)) # rubocop:disable Security/Eval
  end

  # Each test runs one or two of them.
  class Test < ActiveSupport::TestCase
    def script = @script ||= Script.new

    setup { script.execute('DROP SCHEMA public CASCADE; CREATE SCHEMA public') }

    test 'a table, and public IDs' do
      script.enable_extension 'ksid'
      script.create_table :authors, id: :ulid
      found = script.example(:first_table)
      assert_equal Ksid.timestamp(script.post.id), found.created_at

      script.execute 'SELECT ksid_create_public_id_key()'
      assert_match(/\Apost_\w{32}\z/, script.example(:public_ids).fetch('public_id'))
    end

    test 'a conversion' do
      script.enable_extension 'ksid'
      script.execute <<~SQL
        CREATE TABLE users (id uuid PRIMARY KEY DEFAULT uuidv7_generate());
        INSERT INTO users DEFAULT VALUES;
        CREATE TABLE notes AS SELECT id AS subject_id FROM users
      SQL
      id = Ksid.parse(script.select_value('TABLE users'))
      script.example(:conversion)
      assert_equal [[id, id]], script.select_rows('SELECT * FROM users, notes')
    end
  end
end
