# frozen_string_literal: true

module Ksid
  # Class methods for every model.
  module Model
    # Adds public_id, and the class methods with_public_id, find_by_public_id and its ! form.
    def has_public_id(prefix) # rubocop:disable Naming/PredicateName
      class_attribute :public_id_prefix, default: prefix.to_s, instance_accessor: false
      include PublicId
    end

    ActiveRecord::Base.extend(self)
  end

  # What has_public_id adds. Only the server has the key, so it does all of the spelling.
  module PublicId
    extend ActiveSupport::Concern

    # Rails would put the whole select list inside COUNT(), which is no valid SQL.
    module CountRows
      def count(column = nil) = block_given? ? super : super(column || :all)
    end

    class_methods do
      # Loads public_id with the rows, to save a query for each.
      def with_public_id
        rows = all.select_values.empty? ? select(arel_table[Arel.star]) : all
        rows.select(public_id_node.as('public_id')).extending(CountRows)
      end

      def find_by_public_id(text) = with_public_id.find_by(public_id_is(text))

      def find_by_public_id!(text) = with_public_id.find_by!(public_id_is(text))

      def public_id_node
        arguments = [Arel::Nodes.build_quoted(public_id_prefix), arel_table[primary_key]]
        Arel::Nodes::NamedFunction.new('ksid_public_id', arguments)
      end

      private

      # The driver would raise an error for a NUL, or for bytes that are no text.
      def public_id_is(text) = public_id_node.eq(text.to_s.b[/\A\w+\z/].to_s.encode('UTF-8'))
    end

    def public_id
      return if new_record?
      return self[:public_id] if has_attribute?(:public_id)

      model = self.class
      model.unscoped.where(model.primary_key => id).pick(model.public_id_node)
    end
  end
end
