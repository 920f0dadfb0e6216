# frozen_string_literal: true

require 'digest'

module Ksid
  # Gives each fixture's label a key, as Rails does for integers and UUIDs.
  module Fixtures
    # In the past, so that a row which a test makes sorts after every fixture.
    TIME = Time.utc(2020)

    def identify(label, column_type = :integer)
      return super unless column_type == :ulid

      Ksid.generate_at(TIME, random: Random.new(Digest::SHA256.hexdigest(label.to_s).hex))
    end

    ActiveRecord::FixtureSet.singleton_class.prepend(self)
  end
end
