# frozen_string_literal: true

# Teaches Rails ksid's types. Copy this file into config/initializers.
# Without it, schema.rb leaves out every table that has a column of one of them.

require 'active_record/connection_adapters/postgresql_adapter'

# Values are strings in both directions, so each type needs only its name.
module KsidTypes
  NAMES = %i[ulid ksuid flake].freeze
  PostgreSQL = ActiveRecord::ConnectionAdapters::PostgreSQL

  # A migration, and schema.rb, can say t.ulid as they say t.uuid.
  module ColumnMethods
    NAMES.each do |type|
      define_method(type) { |*names, **options| names.each { column(_1, type, **options) } }
    end
  end

  def native_database_types
    super.merge(NAMES.to_h { [_1, { name: _1.to_s }] })
  end

  private

  # The names go in first, since Rails then looks up the OIDs of those that it has.
  def initialize_type_map(map = type_map)
    NAMES.each { map.register_type(_1.to_s, PostgreSQL::OID::SpecializedString.new(_1)) }
    super
  end

  ActiveRecord::ConnectionAdapters::PostgreSQLAdapter.prepend(self)
  PostgreSQL::TableDefinition.include(ColumnMethods)
  PostgreSQL::Table.include(ColumnMethods)
end
