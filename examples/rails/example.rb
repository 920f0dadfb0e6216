# frozen_string_literal: true

# ksid with Rails' Active Record. The column types are in ksid_types.rb.

require 'active_record'
require 'minitest/autorun'
require 'tempfile'
require_relative 'ksid_types'

ActiveRecord::Base.establish_connection(adapter: 'postgresql')
ActiveRecord::Migration.verbose = false

# Active Record 6.1 dumps any generated column as a default, and that table has one.
ActiveRecord::SchemaDumper.ignore_tables = ['posts']

# A model needs nothing special. The scope is a convenience.
class Event < ActiveRecord::Base
  has_many :comments
  scope :created_between, ->(from, to) { where('ulid_timestamp(id) BETWEEN ? AND ?', from, to) }
end

class Comment < ActiveRecord::Base
  belongs_to :event
end

# A migration names the type and its default.
class CreateComments < ActiveRecord::Migration[6.1]
  def change
    create_table :comments, id: :ulid, default: -> { 'ulid_generate()' } do |t|
      t.references :event, type: :ulid, null: false, foreign_key: true
      t.ulid :mentions, array: true
      t.flake :trace
    end
  end
end

# Each test runs in a transaction that is never committed.
class Example < Minitest::Test
  def setup
    ActiveRecord::Base.connection.begin_transaction(joinable: false)
    CreateComments.migrate(:up)
    @event = Event.create!(body: 'hello')
  end

  def teardown
    ActiveRecord::Base.connection.rollback_transaction
  end

  def test_lookup_by_either_spelling
    uuid = Event.where(id: @event).pick(Arel.sql('id::uuid'))
    assert_equal @event, Event.find(@event.id)
    assert_equal @event, Event.find(uuid)
    assert_equal [@event], Event.where(id: [@event.id, uuid])
  end

  def test_id_from_a_url
    assert_equal @event, Event.find_by!('id = ulid_or_null(?)', @event.to_param)
    assert_raises(ActiveRecord::RecordNotFound) { Event.find_by!('id = ulid_or_null(?)', 'junk') }
    assert_raises(ActiveRecord::StatementInvalid) { Event.find('junk') }
  end

  def test_time_range
    created_at = Event.where(id: @event).pick(Arel.sql('ulid_timestamp(id)'))
    assert_equal [@event], Event.created_between(created_at - 1.hour, created_at)
  end

  def test_association_and_array
    comment = @event.comments.create!(mentions: [@event.id]).reload
    assert_operator comment.id, :>, @event.id
    assert_equal @event, comment.event
    assert_equal [@event.id], comment.mentions
  end

  def test_schema_rb_has_the_types_and_loads_again
    schema = dump_schema
    assert_includes schema, 'create_table "events", id: :ulid, default: -> { "ulid_generate()" }'
    assert_includes schema, 'create_table "orders", id: :ksuid, default: -> { "ksuid_generate()" }'
    assert_includes schema, 't.ulid "mentions", array: true'
    refute_includes schema, 'Could not dump'

    load_schema(schema)
    assert_equal schema, dump_schema
  end

  private

  # These are what db:schema:dump and db:schema:load do.
  def dump_schema
    ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, StringIO.new).string
  end

  def load_schema(schema)
    Tempfile.create(['schema', '.rb']) do |file|
      File.write(file, schema)
      load file.path
    end
  end
end
