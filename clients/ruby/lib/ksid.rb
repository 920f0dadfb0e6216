# frozen_string_literal: true

require 'active_support/lazy_load_hooks'
require 'securerandom'

# ULIDs as the ksid extension reads and writes them. An ID is an upper-case string.
module Ksid
  DIGITS = '0-9A-HJKMNP-TV-Z'
  ULID = /\A\s*([0-7][#{DIGITS}]{25})\s*\z/i
  UUID = /\A\s*(\{)?((?:\h{4}-?){7}\h{4})(?(1)\})\s*\z/
  RANDOM_BITS = 80
  private_constant :DIGITS, :ULID, :UUID, :RANDOM_BITS

  class << self
    # The ID that a ULID in either case or a UUID spells, or nil for anything else.
    def parse_or_nil(value)
      text = value.to_s
      return unless text.ascii_only?
      return text[ULID, 1].upcase if text.match?(ULID)

      spell(text[UUID, 2].delete('-').hex) if text.match?(UUID)
    end

    def parse(value)
      parse_or_nil(value) or raise ArgumentError, "#{value.inspect[0, 60]} is not a valid ULID"
    end

    # The same 16 bytes, spelled as a UUID.
    def to_uuid(id)
      format('%032x', number(id)).unpack('a8a4a4a4a12').join('-')
    end

    # The time in the ID, in UTC.
    def timestamp(id)
      Time.at(0, number(id) >> RANDOM_BITS, :millisecond).utc
    end

    # An ID with that time, for tests and backfills. The rest of it comes from `random`.
    def generate_at(time, random: SecureRandom)
      ticks = (time.to_r * 1000).floor
      raise ArgumentError, "a ULID cannot hold #{time}" unless ticks.between?(0, (2**48) - 1)

      spell((ticks << RANDOM_BITS) | random.random_number(2**RANDOM_BITS))
    end

    # Makes the key for public IDs unless there is one, as seeds may run twice or after a migration.
    def ensure_public_id_key(connection = ActiveRecord::Base.lease_connection)
      connection.execute(<<~SQL)
        SELECT ksid_create_public_id_key() WHERE to_regclass('ksid_secrets.public_id_key') IS NULL
      SQL
      nil
    end

    private

    def spell(number) = number.to_s(32).rjust(26, '0').tr('0-9a-v', DIGITS)

    def number(id) = parse(id).tr(DIGITS, '0-9a-v').to_i(32)
  end
end

ActiveSupport.on_load(:active_record) do
  require 'ksid/created_at'
  require 'ksid/public_id'
end
ActiveSupport.on_load(:active_record_postgresqladapter) { require 'ksid/adapter' }
ActiveSupport.on_load(:active_record_fixture_set) { require 'ksid/fixtures' }
