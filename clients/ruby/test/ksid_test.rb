# frozen_string_literal: true

# The tests reach a server that has ksid through the PG* variables, and make their own database.
require 'ksid'
require 'active_record'
require 'active_support/test_case'
require 'minitest/autorun'
require 'stringio'
require 'tempfile'

DATABASE = "t#{SecureRandom.hex(8)}".freeze
system('createdb', DATABASE, exception: true)
ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: DATABASE)
ActiveRecord::Migration.verbose = false

# The application's first migration.
class CreateBlog < ActiveRecord::Migration[7.2]
  def change
    enable_extension 'ksid'
    execute "SELECT ksid_create_public_id_key('\\x#{(0..31).to_a.pack('C*').unpack1('H*')}')"
    create_table :posts, id: :ulid do |t|
      t.ulid_created_at
      t.datetime :updated_at
      t.integer :n
      t.ulid :links, array: true
      t.ksuid :order_id
    end
    create_table :tags, id: :ulid
    create_table :imports, id: :ulid, default: nil
    create_join_table :posts, :tags, column_options: { type: :ulid }
    create_table(:comments, id: :ulid) { _1.references :post, type: :ulid, foreign_key: true }
    change_table :comments, &:ulid_created_at
  end
end
CreateBlog.migrate(:up)

class Post < ActiveRecord::Base
  has_public_id :user
  has_many :comments
  has_and_belongs_to_many :tags
end

class Comment < ActiveRecord::Base
  belongs_to :post
end

class Tag < ActiveRecord::Base
end

# The application above, on a real server.
class KsidTest < ActiveSupport::TestCase
  include ActiveRecord::TestFixtures

  self.fixture_paths = ["#{__dir__}/fixtures"]
  fixtures :all

  ID = '01ARZ3NDEKTSV4RRFFQ69G5FAV'
  AS_UUID = '01563e3a-b5d3-d676-4c61-efb99302bd5b'
  TIME = Time.utc(2016, 7, 30, 23, 54, 10.259r)
  SPELLINGS = [ID, ID.downcase, AS_UUID].freeze
  PUBLIC_ID = 'user_7ecz1ed7jzbhm4xw5pg0w0yd9b48mdtc'

  def connection = ActiveRecord::Base.lease_connection

  def dump = ActiveRecord::SchemaDumper.dump(Post.connection_pool, StringIO.new).string

  def statements(&)
    sent = []
    collect = ->(*, event) { sent << event[:sql] unless event[:name] == 'SCHEMA' }
    ActiveSupport::Notifications.subscribed(collect, 'sql.active_record', &)
    sent
  end

  test 'reads what the server reads' do
    texts = [ID, AS_UUID, AS_UUID.delete('-'), "{#{AS_UUID}}"].flat_map do |seed|
      extras = ['', *"-{} \n\v\u00a0_78gILOUz\u017f\u212a".chars]
      (0..seed.size).to_a.product(extras, [0, 1]).map do |at, extra, cut|
        "#{seed[0, at]}#{extra}#{seed[(at + cut)..]}"
      end
    end
    query = Post.sanitize_sql(['SELECT ulid_or_null(unnest(ARRAY[?]))', texts])
    assert_equal(connection.select_values(query), texts.map { Ksid.parse_or_nil(_1) })
    assert_equal [AS_UUID, TIME], [Ksid.to_uuid(ID), Ksid.timestamp(ID)]
    assert_raises(ArgumentError) { Ksid.parse("\xff") }
  end

  test 'schema.rb has every table, and loads again unchanged' do
    before = dump
    assert_no_match(/Could not dump|ksid_secrets/, before)
    assert_includes before, 'create_table "imports", id: :ulid, default: nil'
    Tempfile.create(['schema', '.rb']) do |file|
      File.write(file, before)
      load file.path
    end
    assert_equal before, dump
  end

  test 'the server makes the key and the time' do
    post = Post.create!
    assert_equal Ksid.timestamp(post.id), post.created_at
    assert_not_nil post.updated_at
    post.update!(n: 1)
    assert_equal post, Post.last
    copy = Post.create!(created_at: TIME).dup.tap(&:save!)
    assert_operator copy.id, :>, post.id
  end

  test 'insert_all is one statement' do
    ids = nil
    assert_equal 1, statements { ids = Post.insert_all(Array.new(500) { { n: _1 } }).rows }.size
    assert_equal ids.flatten, Post.where(n: 0..).order(:n).ids
    Post.upsert_all([{ id: ids[0][0].downcase, n: 500 }])
    assert_equal 500, Post.find(ids[0][0]).n
  end

  test 'any spelling finds its row, and junk none' do
    post = Post.create!(id: ID.downcase, links: SPELLINGS)
    SPELLINGS.each do |id|
      assert_equal [post] * 2, [Post.find(id), Comment.create!(post_id: id).post]
    end
    assert_equal [ID] * 3, post.reload.links
    assert_equal [[ID]], Post.where(id: ['junk', AS_UUID]).pluck(Arel.sql('array_agg(id)'))
    assert_equal 3, Post.includes(:comments).find(ID).comments.size
    ['junk', '', 42, "#{ID}\0"].each do |junk|
      assert_raises(ActiveRecord::RecordNotFound) { Post.find(junk) }
    end
    ['junk', nil, ID, "#{PUBLIC_ID}\0"].each do |junk|
      assert_raises(ActiveRecord::RecordNotFound) { Post.find_by_public_id!(junk) }
    end
  end

  test 'fixtures find each other by label' do
    assert_equal posts(:welcome), comments(:first).post
    assert_equal [tags(:news)], posts(:welcome).tags
  end

  test 'a time that is given goes into the key' do
    assert_equal TIME, Post.create!(created_at: TIME).reload.created_at
    assert_equal TIME, Post.create!(id: ID, created_at: 1.day.ago).created_at
    travel_to(TIME) do
      assert_equal Time.now, Post.create!(id: Ksid.generate_at(Time.now)).created_at
    end
    assert_equal TIME, Ksid.timestamp(Ksid.generate_at(TIME.in_time_zone('Tokyo')))
    assert_raises(ArgumentError) { Ksid.generate_at(Time.utc(1969)) }
  end

  test 'a new time for a saved row is refused' do
    post = Post.create!(created_at: TIME)
    post.update!(n: 1, created_at: TIME)
    assert_raises(ActiveRecord::ReadonlyAttributeError) { post.update!(n: 2, created_at: Time.now) }
    assert_equal [1, TIME], post.reload.values_at(:n, :created_at)
    assert Post.select(:id, :n).find(post.id).update!(n: 3)
  end

  test 'a key for public IDs is made only if there is none' do
    post = Post.create!(id: ID)
    Ksid.ensure_public_id_key
    assert_equal PUBLIC_ID, post.public_id
    connection.drop_schema 'ksid_secrets'
    Ksid.ensure_public_id_key
    assert_not_equal PUBLIC_ID, post.public_id
  end

  test 'rows with public IDs are counted' do
    Post.create!.comments.create!
    rows = Post.with_public_id
    assert_equal [2, 1, 1], [rows.count, rows.count(:n), rows.count { _1.n.nil? }]
    assert_equal 2, rows.joins(:comments).distinct.count
  end

  test 'the key serves the time and public IDs' do
    Post.insert_all((1..2000).map { { id: Ksid.generate_at(TIME + _1.hours) } })
    post = Post.create!(id: ID)
    connection.execute('ANALYZE posts')
    assert_equal [PUBLIC_ID] * 2, [post.public_id, Post.with_public_id.find(ID).public_id]
    [
      -> { Post.order(:created_at).first },
      -> { Post.find_by(created_at: ..TIME) },
      -> { Post.find_by_public_id(PUBLIC_ID) }
    ].each do |search|
      sql, = connection.unprepared_statement { statements { assert_equal post, search.call } }
      plan = connection.select_values("EXPLAIN #{sql}").join
      assert_match(/posts_pkey/, plan)
      assert_no_match(/Sort|Filter/, plan)
    end
  end

  test 'a uuid key is converted' do
    connection.create_table :users, id: :uuid
    connection.create_table(:orders) { _1.references :user, type: :uuid, foreign_key: true }
    connection.execute("INSERT INTO users VALUES ('#{AS_UUID}')")
    connection.execute('INSERT INTO orders (user_id) TABLE users')
    connection.create_table(:notes) { _1.references :subject, type: :uuid, polymorphic: true }
    connection.execute('INSERT INTO notes (subject_id) TABLE users')
    connection.execute connection.select_value(<<~SQL)
      SELECT statement FROM ksid_conversion('users', 'id', online => false, allow_timeless => true)
    SQL
    connection.change_column :notes, :subject_id, :ulid
    assert_equal [[ID, ID]], connection.select_rows('SELECT user_id, subject_id FROM orders, notes')
    assert_includes dump, 'create_table "users", id: :ulid, default: -> { "ulid_generate()" }'
  end
end

require_relative 'readme_test'
