# frozen_string_literal: true

module Ksid
  # Teaches the PostgreSQL adapter, migrations and schema.rb the extension's types.
  module Adapter
    Base = ActiveRecord::ConnectionAdapters::PostgreSQLAdapter
    PostgreSQL = ActiveRecord::ConnectionAdapters::PostgreSQL

    # These need only their names, without which schema.rb would leave their tables out.
    STRING_TYPES = %i[ksuid flake].freeze
    TYPES = [:ulid, *STRING_TYPES].freeze

    # As with a uuid, what is no ID becomes nil, and so finds no row.
    class Ulid < ActiveModel::Type::Value
      def type = :ulid

      def serialize(value) = cast(value)

      private

      def cast_value(value) = Ksid.parse_or_nil(value)
    end

    # The adapter looks up the OIDs for the names that it finds here.
    module TypeMap
      def initialize_type_map(map)
        super
        map.register_type('ulid', Ulid.new)
        STRING_TYPES.each { map.register_type(_1.to_s, PostgreSQL::OID::SpecializedString.new(_1)) }
      end
    end

    # t.ulid and its like, in create_table and change_table.
    module Columns
      TYPES.each do |type|
        define_method(type) { |*names, **options| names.each { column(_1, type, **options) } }
      end

      # A column with the time in the column `key`, whose index serves it too.
      def ulid_created_at(name = :created_at, key: :id)
        time = "ulid_timestamp(#{PG::Connection.quote_ident(key.to_s)})"
        virtual(name, type: :timestamptz, as: time, stored: true)
      end

      def primary_key(name, type = :primary_key, **options)
        options = { default: -> { 'ulid_generate()' }, **options } if type == :ulid
        super
      end
    end

    # A key with no default must say so in schema.rb, or loading would give it one.
    module Dumper
      private

      def explicit_primary_key_default?(column) = column.type == :ulid || super
    end

    # ksid_create_public_id_key() makes this schema itself, so schema.rb must not.
    module Secrets
      def schema_names = super - ['ksid_secrets']
    end

    TYPES.each { Base::NATIVE_DATABASE_TYPES[_1] = { name: _1.to_s } }
    ActiveRecord::Type.register(:ulid, Ulid, adapter: :postgresql)
    Base.prepend(Secrets)
    Base.singleton_class.prepend(TypeMap)
    PostgreSQL::TableDefinition.prepend(Columns)
    PostgreSQL::Table.prepend(Columns)
    PostgreSQL::SchemaDumper.prepend(Dumper)
  end
end
