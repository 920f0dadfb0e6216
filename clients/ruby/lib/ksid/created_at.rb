# frozen_string_literal: true

module Ksid
  # Lets a column made by t.ulid_created_at behave as Rails's own created_at does.
  module CreatedAt
    extend ActiveSupport::Concern

    prepended do
      before_create :put_time_in_ulid
      before_update :refuse_new_ulid_time
    end

    class_methods do
      # Rails would write the column in insert_all and fixtures, which the server refuses.
      def timestamp_attributes_for_create_in_model
        super.reject { columns_hash[_1].default_function&.start_with?('ulid_timestamp(') }
      end

      # The name of the column that holds the primary key's time, if there is one.
      def ulid_time_column
        time = "ulid_timestamp(#{primary_key})"
        columns.find { _1.default_function == time }&.name
      end
    end

    private

    def initialize_dup(other)
      super
      forget_ulid_time
    end

    # Rails would ignore a time that is given, and only the ID can hold it.
    def put_time_in_ulid
      time = forget_ulid_time
      self.id ||= Ksid.generate_at(time) if time
    end

    # Rails would leave the column out of the UPDATE, and report success.
    def refuse_new_ulid_time
      name = self.class.ulid_time_column
      return unless name && will_save_change_to_attribute?(name)

      raise ActiveRecord::ReadonlyAttributeError,
            "#{name} is the time in the ID, and can be given only when the record is created"
    end

    # Returns the old value. Rails reads the server's back only into an empty attribute.
    def forget_ulid_time
      name = self.class.ulid_time_column
      self[name].tap { self[name] = nil } if name && has_attribute?(name)
    end

    ActiveRecord::Base.prepend(self)
  end
end
